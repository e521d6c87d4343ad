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
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/phantom"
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
	query, sibling, namesake, older, shared := akintest.Phantom(0, 1), akintest.Phantom(0, 2), akintest.Phantom(0, 3), akintest.Phantom(0, 4), akintest.Phantom(hand, 1)
	sibling.Copy(query, tag.PatientID)
	namesake.Copy(query, tag.PatientID) // the same ID at another hospital is another person
	older.Set(tag.StudyDate, "20100101")
	older.Set(tag.Modality, "DX")
	q, s, n, o, h := put(east, query), put(east, sibling), put(west, namesake), put(east, older), put(east, shared)
	put(west, shared)
	a := akintest.Serve(t, fmt.Sprintf("model = %q\n[archives.east]\nkind = 'folder'\npath = %q\n[archives.west]\nkind = 'folder'\npath = %q\n"+
		"[http]\nlisten = '127.0.0.1:0'\nmax_upload_mb = 1", akintest.PhantomModel(t), east, west))
	a.Settle("east", 4)
	a.Settle("west", 2)

	t.Run("filters", func(t *testing.T) {
		for parameters, want := range map[string][]string{
			"":                 {n, o, h},
			"own_patient=true": {s, n, o, h},
			"code=*-*-4":       {h},
			"modality=dx":      {o},
			"to=2010-01-01":    {o},
			"from=20100102":    {n, h},
			"archive=west":     {n, h},
			"archive=nowhere":  nil,
		} {
			got := uids(akintest.Call[api.Results](a, "GET /instances/"+q+"/similar?"+parameters, nil))
			if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) || (len(got) > 1 && got[len(got)-1] != h) {
				t.Errorf("%q: got %v, want %v", parameters, got, want)
			}
		}
		if got := akintest.Call[api.Record](a, "GET /instances/"+h+"?archive=west", nil); got.Archive != "west" {
			t.Errorf("got the record of %s", got.Archive)
		}
	})

	t.Run("a misspelt archive does not pass for an empty one", func(t *testing.T) {
		for _, command := range [][]string{{"search", q}, {"review"}, {"audit"}} {
			a.Run(append(command, "--archive", "east,imported", "--to", "1990-01-01")...)
			if result := a.Command(append(command, "--archive", "west,eats")...); result.Code != 1 || !strings.Contains(result.Stderr, `"eats"`) {
				t.Errorf("%s: %+v", command[0], result)
			}
		}
	})

	t.Run("uploads", func(t *testing.T) {
		picture := akintest.PNG(t, phantom.Draw(phantom.Kinds[0], 1))
		found := akintest.Call[api.Results](a, "POST /search?k=1", picture)
		if !slices.Equal(uids(found), []string{q}) || found.Annotation.PixelCode != phantom.Kinds[0].Code.String() {
			t.Errorf("a PNG of the stored image finds %+v", found)
		}
		var form bytes.Buffer
		parts := multipart.NewWriter(&form)
		part, _ := parts.CreateFormFile("file", "query.dcm")
		_, _ = part.Write(akintest.Encode(t, query))
		parts.Close()
		answer := a.Try("POST /search", form.Bytes(), "Content-Type", parts.FormDataContentType())
		if got := uids(akintest.Decode[api.Results](t, answer.Body)); !slices.Equal(got, []string{o, h}) {
			t.Errorf("a DICOM file finds %v, and must not find its own patient", got)
		}
		if row := readCSV(t, a.Run("search", "-k", "1", "--format", "csv", "--own-patient", filepath.Join(east, q)))[1]; row[1] != q {
			t.Errorf("the command finds %v", row)
		}
		if status := akintest.Call[api.Status](a, "GET /status", nil); status.Images != 6 {
			t.Errorf("a search stored its query: %d images", status.Images)
		}
	})

	t.Run("thumbnail", func(t *testing.T) {
		answer := a.As(a.Token, "GET "+a.Record(q).Thumbnail+"&size=64", nil)
		if size, err := png.DecodeConfig(bytes.NewReader(answer.Body)); err != nil || size.Height != 64 || size.Width != 62 {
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
			{"GET /instances/" + q + "/similar?k=0", nil, 400, "query.k"},
			{"GET /instances/" + q + "/similar?modalty=CR", nil, 400, "modalty"},
			{"GET /instances/" + q + "/similar?from=31.1.2024", nil, 400, "from"},
			{"GET /instances/" + q + "/similar?code=%25", nil, 400, "code"},
			{"GET /nothing", nil, 404, "openapi.json"},
			{"DELETE /status", nil, 405, "openapi.json"},
			{"POST /search", []byte("some text"), 415, "not a DICOM"},
			{"POST /search", whole[:len(whole)/2], 422, "broken"},
			{"POST /search", make([]byte, 1<<20+1), 413, "max_upload_mb"},
			{"PUT /instances/" + h + "/correction", []byte(`{"code":"1111-110-414-700"}`), 409, "name one"},
			{"PUT /instances/" + q + "/correction", []byte(`{"code":"1111-110-zzz-700"}`), 400, "hierarchy"},
		} {
			answer := a.Try(c.route, c.body)
			problem := akintest.Decode[api.Problem](t, answer.Body)
			if answer.Status != c.status || problem.Status != c.status || !strings.Contains(problem.Detail, c.detail) ||
				answer.Header.Get("Content-Type") != "application/problem+json" {
				t.Errorf("%s: got %d %s", c.route, answer.Status, answer.Body)
			}
		}
		if answer := a.As("", "GET /api/v1/instances/"+q, nil); answer.Status != http.StatusUnauthorized {
			t.Errorf("without a token: %d", answer.Status)
		}
	})

	t.Run("a refusal reaches a client that is still sending", func(t *testing.T) {
		body := make([]byte, 4<<20)
		for range 30 { // the answer races the end of the connection
			for token, status := range map[string]int{a.Token: http.StatusRequestEntityTooLarge, "": http.StatusUnauthorized} {
				if answer := a.As(token, "POST /api/v1/search", body); answer.Status != status {
					t.Fatalf("got %d, want %d", answer.Status, status)
				}
			}
		}
	})
}

func TestImportAndSearchNeedNoServer(t *testing.T) {
	t.Parallel()
	a, dir := akintest.Install(t, ""), t.TempDir()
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
	if row := readCSV(t, a.Run("search", query, "--format", "csv"))[1]; filepath.Base(row[len(row)-1]) != "hand.png" {
		t.Errorf("nearest is %v", row)
	}

	// The same commands reach a server that has the folder open, and a second server is refused.
	a.Start()
	a.Run("import", query)
	if status := akintest.Decode[api.Status](t, a.Run("status", "--format", "json")); !status.Serving || status.Images != 4 {
		t.Errorf("got %+v", status)
	}
	if second := a.Command("serve"); second.Code != 1 || !strings.Contains(second.Stderr, "another Akin process") {
		t.Errorf("got %+v", second)
	}
	for _, name := range []string{"admin-token", "akin.db", "server.json"} {
		if info, err := os.Stat(filepath.Join(a.Data(), name)); err != nil || info.Mode()&0o077 != 0 {
			t.Errorf("%s is not for its owner alone: %v", name, err)
		}
	}
}
