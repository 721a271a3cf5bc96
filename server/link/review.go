package link

import "miao/internal/wire"

func (l *link) reviewHandlers() map[wire.Kind]wire.Handler { return nil }
