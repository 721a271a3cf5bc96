package agent

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"os"
)

// maxTranscriptLine keeps a holder small. Longer lines, which hold images and
// whole files, are skipped.
const maxTranscriptLine = 256 << 10

// Merge returns f brought up to date by newer facts.
func (f Facts) Merge(newer Facts) Facts {
	if newer.Conversation != "" && f.Conversation != "" && newer.Conversation != f.Conversation {
		f = Facts{Model: f.Model}
	}
	return Facts{
		Conversation:  cmp.Or(newer.Conversation, f.Conversation),
		Transcript:    cmp.Or(newer.Transcript, f.Transcript),
		Model:         cmp.Or(newer.Model, f.Model),
		ContextTokens: cmp.Or(newer.ContextTokens, f.ContextTokens),
		LastPrompt:    cmp.Or(newer.LastPrompt, f.LastPrompt),
		ChosenTitle:   cmp.Or(newer.ChosenTitle, f.ChosenTitle),
		AutoTitle:     cmp.Or(newer.AutoTitle, f.AutoTitle),
	}
}

// Transcript follows a file that an agent appends to. The zero value is ready.
type Transcript struct {
	path   string
	offset int64 // after the last whole line
	size   int64
}

// Advance returns the facts in the lines that path has gained.
func (t *Transcript) Advance(path string, parse func(line []byte, facts *Facts)) (facts Facts) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return facts
	}
	if path != t.path || info.Size() < t.size {
		*t = Transcript{path: path}
	}
	if info.Size() == t.size {
		return facts
	}
	file, err := os.Open(path)
	if err != nil {
		return facts
	}
	defer file.Close()
	t.size = info.Size()
	fresh := t.size - t.offset
	lines := bufio.NewReaderSize(io.NewSectionReader(file, t.offset, fresh), int(min(fresh+1, maxTranscriptLine)))
	for skipped := 0; ; {
		line, err := lines.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			skipped += len(line)
			continue
		} else if err != nil {
			return facts
		}
		if skipped == 0 {
			parse(line, &facts)
		}
		t.offset += int64(skipped + len(line))
		skipped = 0
	}
}
