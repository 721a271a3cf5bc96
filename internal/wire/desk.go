package wire

// Mark is the parameters of KindMark, whose result is Changed. A field that is nil changes nothing.
type Mark struct {
	Pinned *bool `json:"pinned,omitempty"`
	// NeedsYou marks the row to come back to, or else takes that mark and a status of done away.
	NeedsYou *bool `json:"needs_you,omitempty"`
}

// NeedsYou reports whether the session waits for the user, or the user has marked it so.
func (r Row) NeedsYou() bool { return r.Marked || r.Status.NeedsYou() }

// MaxDirs bounds each list in Dirs.
const MaxDirs = 500

// DirQuery is the parameters of KindDirs.
type DirQuery struct {
	// Typed is a path, or the start of one.
	Typed string `json:"typed,omitempty"`
	// Forget is a directory to take out of the recent ones.
	Forget string `json:"forget,omitempty"`
}

// Dirs is the result of KindDirs. A leading ~ is the host's home.
type Dirs struct {
	// Recent are where sessions have started, latest first.
	Recent []string `json:"recent,omitempty"`
	// Completions are the directories that Typed is the start of.
	Completions []string `json:"completions,omitempty"`
	// Exists says that Typed is a directory.
	Exists bool `json:"exists,omitempty"`
}
