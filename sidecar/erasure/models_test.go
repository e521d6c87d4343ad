package erasure_test

import (
	"fmt"
	"testing"

	"example.com/akin/sidecar/internal/sitetest"
)

func TestForgettingTheNewIDOfAMergeRemovesTheModelThatLearntUnderTheOld(t *testing.T) {
	const learntSeed, otherSeed = 100, 101
	add := func(s *sitetest.Site, uid, patient string, seed uint64) {
		s.Add(sitetest.Image{UID: uid, Patient: patient, Seed: seed}.Radiograph())
	}
	merges := map[string]func(*sitetest.Site){
		"the image keeps its UID": func(s *sitetest.Site) { add(s, "1.2", "NEW", learntSeed) },
		"the deletion comes first": func(s *sitetest.Site) {
			s.Remove("1.2")
			add(s, "1.3", "NEW", learntSeed)
		},
		"the image is deleted afterwards": func(s *sitetest.Site) {
			add(s, "1.2", "NEW", learntSeed)
			s.Remove("1.2")
		},
		"its picture is replaced afterwards": func(s *sitetest.Site) {
			add(s, "1.2", "NEW", learntSeed)
			add(s, "1.2", "NEW", otherSeed)
		},
	}
	for name, merge := range merges {
		t.Run(name, func(t *testing.T) {
			s := sitetest.New(t)
			s.Config.Learning.Automatic = false
			for n := range 30 {
				img := sitetest.Image{UID: fmt.Sprint("2.", n+1), Patient: fmt.Sprint(n), Seed: uint64(n), Anatomy: 2 * (n % 2)}
				s.Add(img.Radiograph())
			}
			add(s, "1.2", "OLD", learntSeed)
			_, err := s.Learner.Train(t.Context())
			s.Must(err)
			add(s, "1.8", "NEW", otherSeed+1)
			add(s, "1.9", "LATER", otherSeed+2)
			merge(s)

			forget(s, "LATER")
			if s.Radiographs.Model() == nil {
				t.Fatal("the model went with a patient whom it never saw")
			}
			forget(s, "NEW")
			if s.Radiographs.Model() != nil {
				t.Error("the model is left")
			}
		})
	}
}
