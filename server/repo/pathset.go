package repo

// pathSet is a set of git's paths.
type pathSet map[string]bool

func newPathSet(names []string) pathSet {
	set := pathSet{}
	for _, name := range names {
		set[name] = true
	}
	return set
}

// covers reports whether the set has name or a folder above it.
func (s pathSet) covers(name string) bool {
	for parent := range parents(name) {
		if s[parent] {
			return true
		}
	}
	return s[name]
}

// withParents returns the set with every folder above its paths.
func (s pathSet) withParents() pathSet {
	all := pathSet{}
	for name := range s {
		all[name] = true
		for parent := range parents(name) {
			all[parent] = true
		}
	}
	return all
}
