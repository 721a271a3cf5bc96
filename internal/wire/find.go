package wire

import (
	"slices"
	"strings"
)

// Matches returns the rows that an id, an id prefix, a name or HOST/NAME may
// stand for. An id wins over a name, and a name over the start of an id.
func Matches(rows []Row, session string) []Row {
	for _, fits := range []func(Row, string) bool{
		func(r Row, key string) bool { return r.ID == key },
		func(r Row, key string) bool { return r.Name == key },
		func(r Row, key string) bool { return strings.HasPrefix(r.ID, key) },
	} {
		found := slices.DeleteFunc(slices.Clone(rows), func(r Row) bool {
			key := strings.TrimPrefix(session, r.Host+"/")
			return key == "" || !fits(r, key) && !fits(r, session)
		})
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

// Find returns the one match. It fails with CodeNotFound or, if there are several, CodeInvalid.
func Find(rows []Row, session string) (Row, error) {
	found := Matches(rows, session)
	switch len(found) {
	case 0:
		return Row{}, Errorf(CodeNotFound, "there is no session %q", session)
	case 1:
		return found[0], nil
	}
	var names []string
	for _, row := range found {
		names = append(names, row.Host+"/"+row.ID)
	}
	slices.Sort(names)
	return Row{}, Errorf(CodeInvalid, "%q is ambiguous: it could be %s", session, strings.Join(names, " or "))
}
