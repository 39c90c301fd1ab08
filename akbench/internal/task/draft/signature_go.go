package draft

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
)

// parseGo returns as much of a file as can be read.
func parseGo(source []byte) *ast.File {
	file, _ := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	return file
}

func goDeclarations(source []byte) (all []declaration) {
	for _, decl := range parseGo(source).Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			all = append(all, goFunction(decl))
		case *ast.GenDecl:
			all = append(all, goGroup(decl)...)
		}
	}
	return all
}

func goFunction(f *ast.FuncDecl) declaration {
	receiver, receiverType := "", ""
	if f.Recv != nil && len(f.Recv.List) > 0 {
		receiverType = types.ExprString(f.Recv.List[0].Type)
		receiver = "(" + receiverType + ") "
	}
	owner, _, _ := strings.Cut(strings.TrimPrefix(receiverType, "*"), "[")
	return declaration{
		owner: owner,
		name:  f.Name.Name,
		shape: goTypes(f.Type.Params) + goTypes(f.Type.Results),
		text: "func " + receiver + f.Name.Name + goTypeParameters(f.Type.TypeParams) +
			strings.TrimPrefix(types.ExprString(f.Type), "func"),
	}
}

func goTypes(fields *ast.FieldList) string {
	list := []string{"|"}
	if fields != nil {
		for _, field := range fields.List {
			list = append(list, strings.Repeat(types.ExprString(field.Type)+",", max(1, len(field.Names))))
		}
	}
	return strings.ReplaceAll(strings.Join(list, ""), "interface{}", "any")
}

func goTypeParameters(fields *ast.FieldList) string {
	if fields == nil {
		return ""
	}
	var list []string
	for _, field := range fields.List {
		for _, name := range field.Names {
			list = append(list, name.Name+" "+types.ExprString(field.Type))
		}
	}
	return "[" + strings.Join(list, ", ") + "]"
}

func goGroup(group *ast.GenDecl) (all []declaration) {
	kind := ""
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			all = append(all, goType(spec)...)
		case *ast.ValueSpec:
			if spec.Type != nil {
				kind = " " + types.ExprString(spec.Type)
			} else if spec.Values != nil { // or else the constant repeats the one before
				kind = ""
			}
			for _, name := range spec.Names {
				all = append(all, declaration{name: name.Name, text: group.Tok.String() + " " + name.Name + kind})
			}
		}
	}
	return all
}

// goType gives a struct's fields one by one, since most are the solution's own business.
func goType(spec *ast.TypeSpec) []declaration {
	name := spec.Name.Name
	start := "type " + name + goTypeParameters(spec.TypeParams) + " "
	structure, ok := spec.Type.(*ast.StructType)
	if !ok {
		if spec.Assign.IsValid() {
			start += "= "
		}
		return []declaration{{name: name, shape: types.ExprString(spec.Type), text: start + types.ExprString(spec.Type)}}
	}
	all := []declaration{{name: name, text: start + "struct"}}
	for _, field := range structure.Fields.List {
		kind := types.ExprString(field.Type)
		for _, fieldName := range field.Names {
			all = append(all,
				declaration{owner: name, name: fieldName.Name, shape: kind, text: fieldName.Name + " " + kind})
		}
	}
	return all
}

// addGoNames adds the identifiers of a test file. An unexported one that the
// file declares itself, as a table's field or a variable, is left out.
func addGoNames(names map[string]bool, source []byte) {
	own, used := map[string]bool{"_": true}, map[string]bool{}
	declare := func(nodes ...ast.Expr) {
		for _, node := range nodes {
			if id, ok := node.(*ast.Ident); ok && !id.IsExported() {
				own[id.Name] = true
			}
		}
	}
	file := parseGo(source)
	ast.Inspect(file, func(node ast.Node) bool {
		var ids []*ast.Ident
		switch node := node.(type) {
		case *ast.Ident:
			used[node.Name] = used[node.Name] || node != file.Name
		case *ast.Field:
			ids = node.Names
		case *ast.ValueSpec:
			ids = node.Names
		case *ast.RangeStmt:
			declare(node.Key, node.Value)
		case *ast.AssignStmt:
			if node.Tok == token.DEFINE {
				declare(node.Lhs...)
			}
		}
		for _, id := range ids {
			declare(id)
		}
		return true
	})
	for name, isUsed := range used {
		names[name] = names[name] || isUsed && !own[name]
	}
}
