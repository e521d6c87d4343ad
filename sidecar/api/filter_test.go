package api

import (
	"reflect"
	"testing"

	"example.com/akin/sidecar/record"
)

// setParameter gives the field of a query parameter a value, and tells whether there is such a field.
func setParameter(filters *Filters, name, value string) bool {
	fields := reflect.ValueOf(filters).Elem()
	for n := range fields.NumField() {
		if fields.Type().Field(n).Tag.Get("query") != name {
			continue
		}
		if field := fields.Field(n); field.Kind() == reflect.String {
			field.SetString(value)
		} else {
			field.Set(reflect.ValueOf([]string{value}))
		}
		return true
	}
	return false
}

func TestEveryHeaderAttributeHasAParameterThatReachesTheFilter(t *testing.T) {
	const typed = " cr "
	for _, attribute := range record.HeaderAttributes {
		t.Run(attribute.Name, func(t *testing.T) {
			var in Filters
			if !setParameter(&in, attribute.Name, typed) {
				t.Fatalf("Filters needs a field with the tag query:%q", attribute.Name)
			}
			filter, err := in.parse()
			if err != nil {
				t.Fatal(err)
			}
			want := map[string][]string{attribute.Name: {attribute.Normalise(typed)}}
			if !reflect.DeepEqual(filter.Header, want) {
				t.Errorf("the filter has %q, want %q", filter.Header, want)
			}
		})
	}
}
