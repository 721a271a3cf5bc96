package git

import (
	"encoding/binary"
	"encoding/hex"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Index is a temporary index. It is written here because `git update-index` would cost a process.
type Index struct {
	// Like is any id of the repository, which says how long they are.
	Like string
	// Stored are taken as they are, whatever the worktree has.
	Stored []Record
	// OnDisk are read from the worktree. Their entries may be empty: git asks them only whether
	// a file used to have CRLFs, and for its mode where the file system cannot tell.
	OnDisk []Record
}

// These are from version 2 of gitformat-index(5), which every git reads.
const (
	indexSignature = "DIRC\x00\x00\x00\x02"
	// An entry has times, a device and an inode before its mode, and an owner and a size after it.
	// They are left zero, so that git finds the entry out of date.
	statBeforeMode, statAfterMode = 24, 12
	assumeValid                   = 0x8000
	maxNameLength                 = 0xfff
	entryAlignment                = 8
	plainFile                     = "100644"
)

// Write saves the index at path.
func (index Index) Write(path string) error {
	type flagged struct {
		Record
		flags uint16
	}
	var entries []flagged
	for _, record := range index.Stored {
		entries = append(entries, flagged{record, assumeValid})
	}
	for _, record := range index.OnDisk {
		entries = append(entries, flagged{record, 0})
	}
	slices.SortFunc(entries, func(a, b flagged) int { return strings.Compare(a.Path, b.Path) })
	data := binary.BigEndian.AppendUint32([]byte(indexSignature), uint32(len(entries)))
	for _, entry := range entries {
		if !entry.Exists() {
			entry.Entry = Entry{plainFile, strings.Repeat("0", len(index.Like))}
		}
		var err error
		if data, err = appendEntry(data, entry.Record, entry.flags); err != nil {
			return err
		}
	}
	// Only fsck reads the checksum, and zeros say that there is none.
	return os.WriteFile(path, append(data, make([]byte, hex.DecodedLen(len(index.Like)))...), 0o600)
}

func appendEntry(data []byte, record Record, flags uint16) ([]byte, error) {
	mode, err := strconv.ParseUint(record.Mode, 8, 32)
	if err != nil {
		return nil, unexpected(record.Mode)
	}
	start := len(data)
	data = binary.BigEndian.AppendUint32(append(data, make([]byte, statBeforeMode)...), uint32(mode))
	if data, err = hex.AppendDecode(append(data, make([]byte, statAfterMode)...), []byte(record.ID)); err != nil {
		return nil, unexpected(record.ID)
	}
	data = binary.BigEndian.AppendUint16(data, flags|uint16(min(len(record.Path), maxNameLength)))
	data = append(data, record.Path...)
	return append(data, make([]byte, entryAlignment-(len(data)-start)%entryAlignment)...), nil
}
