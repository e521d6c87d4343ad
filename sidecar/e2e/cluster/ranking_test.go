package cluster

import (
	"testing"

	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

func TestOneNodeLearnsARankingAndAnotherSearchesByIt(t *testing.T) {
	const graded = 70
	s := newSite(t, 1)
	settings := orthancArchive(testrig.StartOrthanc(t, nil).URL)
	worker := s.install(settings)
	worker.process = worker.Spawn()
	worker.awaitReady(t)
	searcher := s.install(settings)
	searcher.process = searcher.Spawn("--role", "api")
	searcher.awaitReady(t)

	folder := t.TempDir()
	knees := searcher.WriteGradedKnees(folder, graded)
	searcher.Run("import", folder)
	searcher.GiveGrades(knees)
	akintest.Call[api.Record](worker.Akin, "PUT /instances/"+knees[1].UID+"/collections?collection=teaching", nil)

	search := "GET /instances/" + knees[0].UID + "/similar?like=grade"
	found := searcher.RankedBy(search + "&collection=teaching")
	if found.Like.Cases != graded || len(found.Results) != 1 {
		t.Errorf("a search in a collection of one finds %d, by %+v", len(found.Results), found.Like)
	}
	worker.Run("forget", knees[2].Patient, "--yes")
	if like := searcher.RankedBy(search).Like; like.Cases != graded-1 {
		t.Errorf("after a patient was forgotten on the other node, the ranking is %+v", like)
	}
}
