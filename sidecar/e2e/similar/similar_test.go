package similar

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/store"
)

func uidsOf(found api.Results) (uids []string) {
	for _, result := range found.Results {
		uids = append(uids, result.SOPInstanceUID)
	}
	return uids
}

func expect(t *testing.T, answer akintest.Answer, status int, text string) {
	t.Helper()
	if answer.Status != status || !bytes.Contains(answer.Body, []byte(text)) {
		t.Errorf("got %d %.300s; want %d with %q", answer.Status, answer.Body, status, text)
	}
}

// emptyArchive returns the configuration of an archive named main, which is a new folder.
func emptyArchive(t *testing.T) string {
	return fmt.Sprintf("[archives.main]\nkind = 'folder'\npath = %q", t.TempDir())
}

func TestASearchIsRankedByAFindingAndRefinedByMarks(t *testing.T) {
	const graded = 70
	config := emptyArchive(t)
	a := akintest.Install(t, config)
	folder := t.TempDir()
	knees := a.WriteGradedKnees(folder, graded+5)
	a.Run("import", folder)
	a.GiveGrades(knees[:graded])
	query := knees[len(knees)-1]
	similar := "GET /instances/" + query.UID + "/similar?"

	// Without a server, the command learns the ranking itself.
	byCommand := akintest.RunJSON[api.Results](a, "search", query.UID, "--like", "Grade")
	like := byCommand.Like
	if like == nil || like.Cases != graded || *like.Kappa <= *like.PlainKappa {
		t.Fatalf("the ranking is %+v", like)
	}
	for _, uid := range uidsOf(byCommand)[:5] {
		found := knees[slices.IndexFunc(knees, func(k akintest.GradedKnee) bool { return k.UID == uid })]
		if found.Grade < query.Grade-1 {
			t.Errorf("a knee of grade %d finds one of grade %d", query.Grade, found.Grade)
		}
	}

	a.Start()
	file, err := os.ReadFile(query.Path)
	if err != nil {
		t.Fatal(err)
	}
	byUpload := akintest.Call[api.Results](a, "POST /search?like=grade", file)
	if !slices.Equal(uidsOf(byUpload), uidsOf(byCommand)) {
		t.Errorf("the file finds %v, and the stored image %v", uidsOf(byUpload), uidsOf(byCommand))
	}
	expect(t, a.OnceLearnt(similar+"like=noise"), http.StatusUnprocessableEntity, api.NotOfferedProblem)
	expect(t, a.Try("GET /rankings", nil), http.StatusOK, "does not clearly beat")

	first := uidsOf(byUpload)
	marks := "&more=" + first[0] + "," + first[1] + "&less=" + first[2]
	for _, others := range []string{"", "like=grade", "like=grade&box=100,100,120,120"} {
		refined := uidsOf(akintest.Call[api.Results](a, similar+others+marks, nil))
		isMarked := func(uid string) bool { return slices.Contains(first[:3], uid) }
		if len(refined) != 10 || slices.ContainsFunc(refined, isMarked) {
			t.Errorf("%s with marks finds %v", others, refined)
		}
	}
	expect(t, a.Try(similar+"like=grade&patient=nobody"+marks, nil), http.StatusOK, `"results":[]`)
	expect(t, a.Try(similar+"like=unknown", nil), http.StatusUnprocessableEntity, "no radiograph has")
	expect(t, a.Try(similar+"like=%00", nil), http.StatusBadRequest, "like:")
	expect(t, a.Try(similar+"more=1.2.3", nil), http.StatusNotFound, "more:")
	expect(t, a.Try(similar+"more="+first[0]+"&less="+first[0], nil), http.StatusBadRequest, "the same image")

	// A caller who is confined to another archive learns nothing of these findings, and cannot mark these images.
	confined := strings.TrimSpace(a.Run("token", "create", "confined", "--role", "reader", "--archive", "main"))
	expect(t, a.As(confined, "GET /api/v1/rankings", nil), http.StatusOK, `"rankings":[]`)
	expect(t, a.As(confined, "POST /api/v1/search?like=grade", file), http.StatusUnprocessableEntity, "no radiograph has")
	expect(t, a.As(confined, "POST /api/v1/search?more="+first[0], file), http.StatusNotFound, "not indexed")

	a.Run("forget", knees[0].Patient, "--yes")
	if cases := a.RankedBy(similar + "like=grade").Like.Cases; cases != graded-1 {
		t.Errorf("after a patient was forgotten, the ranking has %d cases", cases)
	}
}

func TestCollectionsKeepToRightsAndAreBackedUpAndForgotten(t *testing.T) {
	config := emptyArchive(t)
	a := akintest.Serve(t, config)
	folder := t.TempDir()
	knees := a.WriteGradedKnees(folder, 4)
	photograph := sitetest.Image{UID: "1.2.9", Patient: "C", Seed: 1}.Cervigram()
	testrig.WriteFile(t, folder, "photograph.dcm", akintest.Encode(t, photograph))
	a.Run("import", folder)

	const teaching = "collection=Knees+%2F+50%25"
	collect := func(uid, collection, note string, header ...string) akintest.Answer {
		body := akintest.JSON(t, api.CollectionNote{Note: &note})
		return a.Try("PUT /instances/"+uid+"/collections?"+collection, body, header...)
	}
	unseen := a.Record(knees[1].UID).Version
	expect(t, collect(knees[1].UID, teaching, "a secret remark"), http.StatusOK, `"name":"Knees / 50%"`)
	expect(t, collect(knees[1].UID, teaching, "late", "If-Match", unseen), http.StatusPreconditionFailed, "")
	expect(t, a.Try("PUT /instances/"+knees[2].UID+"/collections?"+teaching, nil), http.StatusOK, "Knees")
	expect(t, collect("1.2.9", "collection=Cervix", ""), http.StatusOK, "Cervix")
	for _, name := range []string{"", "+", "a%00b", "%ff", strings.Repeat("x", 81)} {
		expect(t, collect(knees[0].UID, "collection="+name, ""), http.StatusBadRequest, "collection")
	}
	expect(t, a.Try("GET /instances/1.2.9/similar?like=grade", nil), http.StatusBadRequest, "for radiographs")

	found := uidsOf(akintest.Call[api.Results](a, "GET /instances/"+knees[0].UID+"/similar?"+teaching, nil))
	if len(found) != 2 || !slices.Contains(found, knees[1].UID) || !slices.Contains(found, knees[2].UID) {
		t.Errorf("a search in the collection finds %v", found)
	}
	history := a.Run("history", knees[1].UID)
	if !strings.Contains(history, "saved to Knees / 50%: a secret remark") {
		t.Errorf("the history is\n%s", history)
	}

	reader := strings.TrimSpace(a.Run("token", "create", "reader", "--role", "reader"))
	confined := strings.TrimSpace(a.Run("token", "create", "confined", "--role", "reader", "--archive", "main"))
	const onlyKnees = `[{"name":"Knees / 50%","images":2}]`
	expect(t, a.As(reader, "GET /api/v1/collections", nil), http.StatusOK, onlyKnees)
	expect(t, a.As(reader, "GET /api/v1/instances?collection=Cervix", nil), http.StatusOK, `"instances":[]`)
	expect(t, a.As(confined, "GET /api/v1/collections", nil), http.StatusOK, `"collections":[]`)

	backup := filepath.Join(t.TempDir(), "backup")
	a.Run("backup", backup)
	restored := akintest.Install(t, config)
	restored.Run("restore", backup)
	listed := restored.Run("list", "--collection", "Knees / 50%", "--format", "json")
	if !strings.Contains(listed, "secret") {
		t.Errorf("the restored collection has\n%s", listed)
	}

	a.Run("forget", knees[1].Patient, "--yes")
	expect(t, a.Try("GET /collections", nil), http.StatusOK, `"Knees / 50%","images":1`)
	a.Stop()
	database, err := os.ReadFile(filepath.Join(a.Data(), store.FileName))
	if err != nil || bytes.Contains(database, []byte("a secret remark")) {
		t.Errorf("the database keeps the forgotten patient's note, or cannot be read: %v", err)
	}
}
