package wire

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"miao/internal/golden"
)

// Any two builds must work together: add lines to the golden file, and change none.
// It is made from this package's source, so that no new message can be forgotten.
func TestMessagesStay(t *testing.T) {
	files, _ := filepath.Glob("*.go")
	lines := []string{fmt.Sprintf("a frame: %x, of at most %d", Append(nil, TypeOutput, []byte("hi")), MaxPayload)}
	for _, name := range slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			if group, ok := declaration.(*ast.GenDecl); ok {
				lines = slices.Concat(lines, constantsOf(group), fieldsOf(group))
			}
		}
	}
	slices.Sort(lines)
	golden.File(t, "testdata/messages.golden", strings.Join(lines, "\n")+"\n")
}

// constantsOf lists the features, and the values of named types: frames, kinds, codes, statuses and so on.
func constantsOf(group *ast.GenDecl) (lines []string) {
	var last *ast.ValueSpec
	for iota, spec := range group.Specs {
		value, ok := spec.(*ast.ValueSpec)
		if !ok || group.Tok != token.CONST {
			return nil
		} else if len(value.Values) > 0 {
			last = value
		}
		if name := value.Names[0]; name.IsExported() && (last.Type != nil || strings.HasPrefix(name.Name, "Feature")) {
			lines = append(lines, name.Name+" = "+strings.ReplaceAll(types.ExprString(last.Values[0]), "iota", fmt.Sprint(iota)))
		}
	}
	return lines
}

// fieldsOf lists the fields that have a name in JSON, and the structs that are embedded.
func fieldsOf(group *ast.GenDecl) (lines []string) {
	for _, spec := range group.Specs {
		named, ok := spec.(*ast.TypeSpec)
		if !ok {
			return nil
		}
		ast.Inspect(named, func(node ast.Node) bool {
			if field, ok := node.(*ast.Field); ok && field.Tag != nil {
				tag := reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("json")
				lines = append(lines, fmt.Sprintf("%s.%s %s", named.Name, tag, types.ExprString(field.Type)))
			} else if ok && field.Names == nil {
				lines = append(lines, fmt.Sprintf("%s has the fields of %s", named.Name, types.ExprString(field.Type)))
			}
			_, isFunction := node.(*ast.FuncType)
			return !isFunction
		})
	}
	return lines
}
