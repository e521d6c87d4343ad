package api

import (
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
)

// joinRepeatedLists reads archive=a&archive=b as archive=a,b, for every parameter that is a list.
// Generated clients send a list in that way, and the library would take its first value alone.
func joinRepeatedLists(request huma.Context, next func(huma.Context)) {
	// The router keeps this map, and the library reads the parameters from it.
	query := humaecho.Unwrap(request).QueryParams()
	for _, parameter := range request.Operation().Parameters {
		isList := parameter.In == "query" && parameter.Schema.Type == huma.TypeArray
		if isList && len(query[parameter.Name]) > 1 {
			query.Set(parameter.Name, strings.Join(query[parameter.Name], ","))
		}
	}
	next(request)
}
