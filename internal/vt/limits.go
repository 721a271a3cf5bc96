package vt

// Every limit of the package. Each is above what real programs bring.
const (
	maxSize       = 1000 // columns or rows
	maxScrollback = 100_000

	maxSequence = 256     // bytes of an ESC or CSI sequence
	maxString   = 1 << 20 // bytes of an OSC, DCS or APC: room for an OSC 52 copy
	maxParams   = 64
	maxParam    = 65535
	maxRepeat   = maxSize // REP would otherwise turn 8 bytes into a screenful
	maxReplies  = 64 << 10

	// History may take the larger of these two.
	minHistoryBytes     = 3 << 20
	historyBytesPerLine = 160

	maxCluster      = 64 // bytes; the longest emoji has 35
	maxClusters     = 4096
	maxLink         = 4096 // bytes of an OSC 8 link, with its parameters
	maxLinks        = 4096
	maxTableBytes   = 256 << 10 // of all clusters, and of all links, on the screens
	maxRowLinkBytes = 16 << 10  // a row that alternates two long links repeats them for each cell

	maxTitle        = 1024
	maxTitleDepth   = 4 // terminals keep about ten, and the user's own must survive
	maxKeyDepth     = 6 // kitty keeps eight and evicts the oldest, which are the user's
	maxColorSpec    = 64
	maxNotification = 4096
	maxReport       = 16 << 10
)
