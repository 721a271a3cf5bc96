//go:build servers

package deploy

import "embed"

// servers is filled by `make dist`.
//
//go:embed servers
var servers embed.FS

func init() { embedded = servers }
