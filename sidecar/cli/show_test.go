package cli

import (
	"slices"
	"testing"

	"example.com/akin/sidecar/api"
)

func TestAnAxisThatTheModelDidNotStateHasNoConfidence(t *testing.T) {
	a := &api.Annotation{PixelCode: "****-11*-500-***", Axes: []api.Axis{
		{Code: "111*"}, {Code: "11*", Confidence: 0.5}, {Code: "500", Confidence: 0.987}, {Code: "***"},
	}}
	var got []string
	for n := range a.Axes {
		got = append(got, axisConfidence(a, n))
	}
	if want := []string{"header", "0.50", "0.99", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
