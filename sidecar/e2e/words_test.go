package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

func TestPeopleCorrectAndFilterInWords(t *testing.T) {
	t.Parallel()
	archive := t.TempDir()
	var images []string
	for seed := range 3 {
		ds := akintest.Phantom(0, seed+1)
		testrig.WriteFile(t, archive, akintest.UID(ds), akintest.Encode(t, ds))
		images = append(images, akintest.UID(ds))
	}
	query, knee, finger := images[0], images[1], images[2]
	siteWords := testrig.WriteFile(t, t.TempDir(), "words.txt", []byte("knee: polvi\n"))
	a := akintest.Serve(t, fmt.Sprintf(`vocabulary = %q
		[archives.main]
		kind = 'folder'
		path = %q`, siteWords, archive))
	a.Settle("main", len(images))

	a.Run("correct", knee, "left", "knee", "lateral")
	a.Run("correct", finger, "right thumb PA")
	if got := a.Record(knee).Annotation.Code; !strings.Contains(fmt.Sprint(got), "-2**-942-") {
		t.Errorf("the knee has the code %v", got)
	}

	for parameters, want := range map[string][]string{
		"shows=left+knee+lateral":  {knee},
		"shows=polvi":              {knee},
		"shows=right+knee":         nil,
		"shows=finger":             {finger},
		"shows=frontal":            {finger},
		"shows=frontal&code=*-*-9": nil,
	} {
		got := uids(akintest.Call[api.Results](a, "GET /instances/"+query+"/similar?"+parameters, nil))
		if !slices.Equal(got, want) {
			t.Errorf("%s finds %v, want %v", parameters, got, want)
		}
		listed := string(a.Try("GET /instances?"+parameters, nil).Body)
		for _, uid := range images {
			if strings.Contains(listed, `"`+uid+`"`) != slices.Contains(want, uid) {
				t.Errorf("%s lists %s, want %v", parameters, listed, want)
			}
		}
	}
	if found := a.Run("search", query, "--shows", "Knie links"); !strings.Contains(found, knee) {
		t.Errorf("the command finds %s", found)
	}

	for parameters, word := range map[string]string{"shows=left+kne": "kne", "code=chest": "chest"} {
		answer := a.Try("GET /instances?"+parameters, nil)
		if answer.Status != http.StatusBadRequest || !strings.Contains(string(answer.Body), `\"`+word+`\"`) {
			t.Errorf("%s is answered with %d: %s", parameters, answer.Status, answer.Body)
		}
	}
	if result := a.Command("correct", knee, "left kne"); result.Code == 0 || !strings.Contains(result.Stderr, `"kne"`) {
		t.Errorf("a misspelt correction gives %+v", result)
	}
}

func TestRibsWithoutASideAreFoundAndASideIsNeverDropped(t *testing.T) {
	t.Parallel()
	archive := t.TempDir()
	var images []string
	for seed := range 2 {
		ds := akintest.Phantom(0, seed+1)
		testrig.WriteFile(t, archive, akintest.UID(ds), akintest.Encode(t, ds))
		images = append(images, akintest.UID(ds))
	}
	ribs, sternum := images[0], images[1]
	a := akintest.Serve(t, fmt.Sprintf("[archives.main]\nkind = 'folder'\npath = %q", archive))
	a.Settle("main", len(images))
	a.Run("correct", ribs, "ribs")
	a.Run("correct", sternum, "sternum")

	for _, listed := range []string{a.Run("list", "--shows", "ribs"), a.Run("search", sternum, "--shows", "ribs")} {
		if !strings.Contains(listed, ribs) || strings.Contains(listed, sternum) {
			t.Errorf("the ribs are\n%s", listed)
		}
	}
	result := a.Command("correct", ribs, "left femur")
	if result.Code == 0 || !strings.Contains(result.Stderr, "the IRMA code cannot state") {
		t.Errorf("a side that no term has gives %+v", result)
	}
}
