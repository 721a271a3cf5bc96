// Command miao-server is what miao installs on a host.
package main

import (
	"os"

	"miao/cmd/internal/servermain"
)

func main() {
	servermain.StandIn()
	os.Exit(servermain.Main(os.Args[1:]))
}
