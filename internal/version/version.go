// Package version names this build.
package version

import (
	"strings"

	"golang.org/x/mod/semver"
)

// Current is stamped by the Makefile.
var Current = "0.0.0-dev"

// Higher reports whether a is strictly higher than b. Versions that are not
// semantic versions have no order.
func Higher(a, b string) bool {
	a, b = "v"+strings.TrimPrefix(a, "v"), "v"+strings.TrimPrefix(b, "v")
	return semver.IsValid(a) && semver.IsValid(b) && semver.Compare(a, b) > 0
}
