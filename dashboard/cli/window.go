package cli

import "github.com/spf13/cobra"

func (a *app) windowCommands() []*cobra.Command { return nil }
