package e2e

import (
	"context"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/cli"
)

// runDemo runs the demo until it serves, makes the request that it suggests, stops it, and returns what it printed.
func runDemo(t *testing.T, args ...string) string {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var out testrig.Output
	out.ShowOnFailure(t, "akin demo")
	ended := make(chan int, 1)
	go func() {
		ended <- cli.Run(ctx, append([]string{"demo", "--listen", "127.0.0.1:0"}, args...), &out, &out)
	}()
	advice := regexp.MustCompile(`curl -H 'Authorization: (.*)' '(.*)'`)
	testrig.Eventually(t, "the demo", func() bool { return len(ended) > 0 || advice.MatchString(out.String()) })
	found := advice.FindStringSubmatch(out.String())
	if found == nil {
		t.Fatal("the demo ended")
	}
	request, err := http.NewRequest(http.MethodGet, found[2], nil)
	must(t, err)
	request.Header.Set("Authorization", found[1])
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	response.Body.Close()
	stop()
	if response.StatusCode != http.StatusOK || <-ended != 0 {
		t.Errorf("its curl command gets %s, or it did not stop in good order", response.Status)
	}
	return out.String()
}

func TestDemoTagsPhantomsThatItCallsSynthetic(t *testing.T) {
	t.Setenv("AKIN_ENCODER", t.TempDir())
	out := runDemo(t)
	reportedHand := regexp.MustCompile(`synthetic-hand-\d+ +111\S+-414-.*sent`)
	if !reportedHand.MatchString(out) || strings.Contains(out, "level=") {
		t.Error("want a reported hand, and no warning")
	}
	steps := map[string]string{
		"a knee that only teaching could name": `synthetic-knee-18 +111\S+-94\*-.*sent`,
		"an overruled header":                  `BodyPartExamined "CHEST".*overruled`,
		"the four chests routed, and no more":  `It has sent:\n\n(  synthetic-chest-\S+\n){4}\n`,
		"a knee found by a box":                `synthetic-knee-\d+ +[\d.]+ +\d+,\d+,\d+,\d+`,
	}
	for step, pattern := range steps {
		if !regexp.MustCompile(pattern).MatchString(out) {
			t.Error("want", step)
		}
	}
}

func TestDemoTakesTheUsersImagesAndLabels(t *testing.T) {
	t.Setenv("AKIN_ENCODER", t.TempDir())
	out := runDemo(t, filepath.Dir(akintest.PhantomLabels(t, 8)))
	if !regexp.MustCompile(`pelvis-\d\.png +111\S+-800-`).MatchString(out) {
		t.Error("want a tagged pelvis")
	}
}
