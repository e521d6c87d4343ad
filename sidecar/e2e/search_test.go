package e2e

import (
	"bytes"
	"fmt"
	"image/png"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

func uids(results api.Results) (found []string) {
	for _, r := range results.Results {
		found = append(found, r.SOPInstanceUID)
	}
	return found
}

func TestSearch(t *testing.T) {
	t.Parallel()
	east, west := t.TempDir(), t.TempDir()
	put := func(dir string, ds dicomio.Dataset) string {
		testrig.WriteFile(t, dir, akintest.UID(ds), akintest.Encode(t, ds))
		return akintest.UID(ds)
	}
	query := akintest.Phantom(0, 1)
	sibling := akintest.Phantom(0, 2)
	sibling.Copy(query, tag.PatientID)
	// The same ID at another hospital is another person.
	namesake := akintest.Phantom(0, 3)
	namesake.Copy(query, tag.PatientID)
	older := akintest.Phantom(0, 4)
	older.Set(tag.StudyDate, "20100101")
	older.Set(tag.Modality, "DX")
	// Both archives hold the hand.
	sharedHand := akintest.Phantom(hand, 1)

	queryUID := put(east, query)
	siblingUID := put(east, sibling)
	namesakeUID := put(west, namesake)
	olderUID := put(east, older)
	handUID := put(east, sharedHand)
	put(west, sharedHand)
	a := akintest.Serve(t, fmt.Sprintf(`model = %q
		[archives.east]
		kind = 'folder'
		path = %q
		[archives.west]
		kind = 'folder'
		path = %q
		[http]
		listen = '127.0.0.1:0'
		max_upload_mb = 1`, akintest.PhantomModel(t), east, west))
	a.Settle("east", 4)
	a.Settle("west", 2)

	t.Run("filters", func(t *testing.T) {
		for parameters, want := range map[string][]string{
			"":                 {namesakeUID, olderUID, handUID},
			"own_patient=true": {siblingUID, namesakeUID, olderUID, handUID},
			"code=*-*-4":       {handUID},
			"modality=dx":      {olderUID},
			"to=2010-01-01":    {olderUID},
			"from=20100102":    {namesakeUID, handUID},
			"archive=west":     {namesakeUID, handUID},
			"archive=nowhere":  nil,
		} {
			got := uids(akintest.Call[api.Results](a, "GET /instances/"+queryUID+"/similar?"+parameters, nil))
			sameImages := slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
			handIsNotLast := len(got) > 1 && got[len(got)-1] != handUID
			if !sameImages || handIsNotLast {
				t.Errorf("%q: got %v, want %v", parameters, got, want)
			}
		}
		if got := akintest.Call[api.Record](a, "GET /instances/"+handUID+"?archive=west", nil); got.Archive != "west" {
			t.Errorf("got the record of %s", got.Archive)
		}
	})

	t.Run("a misspelt archive does not pass for an empty one", func(t *testing.T) {
		for _, command := range [][]string{{"search", queryUID}, {"review"}, {"audit"}} {
			a.Run(append(command, "--archive", "east,imported", "--to", "1990-01-01")...)
			result := a.Command(append(command, "--archive", "west,eats")...)
			if result.Code != 1 || !strings.Contains(result.Stderr, `"eats"`) {
				t.Errorf("%s: %+v", command[0], result)
			}
		}
	})

	t.Run("uploads", func(t *testing.T) {
		picture := akintest.PNG(t, phantom.Draw(phantom.Kinds[0], 1))
		found := akintest.Call[api.Results](a, "POST /search?k=1", picture)
		if !slices.Equal(uids(found), []string{queryUID}) || found.Annotation.PixelCode != phantom.Kinds[0].Code.String() {
			t.Errorf("a PNG of the stored image finds %+v", found)
		}
		var form bytes.Buffer
		parts := multipart.NewWriter(&form)
		part, _ := parts.CreateFormFile("file", "query.dcm")
		_, _ = part.Write(akintest.Encode(t, query))
		parts.Close()
		answer := a.Try("POST /search", form.Bytes(), "Content-Type", parts.FormDataContentType())
		got := uids(akintest.Decode[api.Results](t, answer.Body))
		if !slices.Equal(got, []string{olderUID, handUID}) {
			t.Errorf("a DICOM file finds %v, and must not find its own patient", got)
		}
		out := a.Run("search", "-k", "1", "--format", "csv", "--own-patient", filepath.Join(east, queryUID))
		if row := readCSV(t, out)[1]; row[1] != queryUID {
			t.Errorf("the command finds %v", row)
		}
		if status := a.Status(); status.Images != 6 {
			t.Errorf("a search stored its query: %d images", status.Images)
		}
	})

	t.Run("thumbnail", func(t *testing.T) {
		answer := a.As(a.Token, "GET "+a.Record(queryUID).Thumbnail+"&size=64", nil)
		size, err := png.DecodeConfig(bytes.NewReader(answer.Body))
		if err != nil || size.Height != 64 || size.Width != 62 {
			t.Errorf("got %+v, %v", size, err)
		}
	})

	t.Run("problems", func(t *testing.T) {
		whole := akintest.Encode(t, query)
		for _, c := range []struct {
			route  string
			body   []byte
			status int
			detail string
		}{
			{"GET /instances/1.2.3", nil, 404, "not indexed"},
			{"GET /instances/" + queryUID + "/similar?k=0", nil, 400, "query.k"},
			{"GET /instances/" + queryUID + "/similar?modalty=CR", nil, 400, "modalty"},
			{"GET /instances/" + queryUID + "/similar?from=31.1.2024", nil, 400, "from"},
			{"GET /instances/" + queryUID + "/similar?code=%25", nil, 400, "code"},
			{"GET /nothing", nil, 404, "openapi.json"},
			{"DELETE /status", nil, 405, "openapi.json"},
			{"POST /search", []byte("some text"), 415, "not a DICOM"},
			{"POST /search", whole[:len(whole)/2], 422, "broken"},
			{"POST /search", make([]byte, 1<<20+1), 413, "max_upload_mb"},
			{"PUT /instances/" + handUID + "/correction", []byte(`{"code":"1111-110-414-700"}`), 409, "name one"},
			{"PUT /instances/" + queryUID + "/correction", []byte(`{"code":"1111-110-zzz-700"}`), 400, "hierarchy"},
		} {
			answer := a.Try(c.route, c.body)
			problem := akintest.Decode[api.Problem](t, answer.Body)
			rightStatus := answer.Status == c.status && problem.Status == c.status
			rightType := answer.Header.Get("Content-Type") == "application/problem+json"
			if !rightStatus || !rightType || !strings.Contains(problem.Detail, c.detail) {
				t.Errorf("%s: got %d %s", c.route, answer.Status, answer.Body)
			}
		}
		if answer := a.As("", "GET /api/v1/instances/"+queryUID, nil); answer.Status != http.StatusUnauthorized {
			t.Errorf("without a token: %d", answer.Status)
		}
	})

	t.Run("a refusal reaches a client that is still sending", func(t *testing.T) {
		body := make([]byte, 4<<20)
		statusOfToken := map[string]int{a.Token: http.StatusRequestEntityTooLarge, "": http.StatusUnauthorized}
		// The answer races with the closing of the connection, so try many times.
		for range 30 {
			for token, status := range statusOfToken {
				if answer := a.As(token, "POST /api/v1/search", body); answer.Status != status {
					t.Fatalf("got %d, want %d", answer.Status, status)
				}
			}
		}
	})
}

func TestImportAndSearchNeedNoServer(t *testing.T) {
	t.Parallel()
	a := akintest.Install(t, "")
	dir := t.TempDir()
	for kind, name := range []string{"chest.png", "sub/=lateral.png", "hand.png"} {
		testrig.WriteFile(t, dir, name, akintest.PNG(t, phantom.Draw(phantom.Kinds[kind], 1)))
	}
	testrig.WriteFile(t, dir, "README", []byte("not an image"))
	for _, effect := range []string{"added", "unchanged"} {
		if out := a.Run("import", dir); strings.Count(out, effect) != 3 {
			t.Errorf("want three %s in\n%s", effect, out)
		}
	}
	query := testrig.WriteFile(t, t.TempDir(), "query.dcm", akintest.Encode(t, akintest.Phantom(hand, 2)))
	row := readCSV(t, a.Run("search", query, "--format", "csv"))[1]
	if filepath.Base(row[len(row)-1]) != "hand.png" {
		t.Errorf("nearest is %v", row)
	}

	// The same commands reach a server that has the folder open, and a second server is refused.
	a.Start()
	a.Run("import", query)
	if status := akintest.RunJSON[api.Status](a, "status"); !status.Serving || status.Images != 4 {
		t.Errorf("got %+v", status)
	}
	if second := a.Command("serve"); second.Code != 1 || !strings.Contains(second.Stderr, "another Akin process") {
		t.Errorf("got %+v", second)
	}
	for _, name := range []string{"admin-token", "akin.db", "server.json"} {
		info, err := os.Stat(filepath.Join(a.Data(), name))
		if err != nil || info.Mode()&0o077 != 0 {
			t.Errorf("%s is not for its owner alone: %v", name, err)
		}
	}
}
