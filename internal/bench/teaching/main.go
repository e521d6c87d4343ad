// Command teaching measures what a simulated teacher's answers gain at a made-up site, through `akin serve` with its
// default settings and no encoder. For each fold, the other four are the archive, and the fold itself arrives later.
package main

import (
	"flag"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/akin/features/irma"
	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

var (
	siteName = flag.String("site", "bare", "the table of headers, in the folder sites of the test data")
	answers  = flag.Int("answers", 60, "how many questions the teacher answers")
	folds    = flag.String("folds", "012,34", "the folds to measure; each group between commas gets a total")
	hands    = flag.Bool("hands", false, "give every hand the header of a chest, and score only the hands")
)

func main() { rig.Main(run) }

func run(t testing.TB) {
	images := readSite(t, *siteName, *hands)
	rig.Table("fold", "answers", "images labelled", "arrivals", "tags right", "right reports", "wrong, of reports")
	var all score
	for group := range strings.SplitSeq(*folds, ",") {
		var total score
		for _, fold := range group {
			s := measureFold(t, images, string(fold))
			s.print(string(fold))
			total.add(s)
		}
		total.print("**" + group + "**")
		all.add(total)
	}
	all.print("**all**")

	rig.Table("", "target")
	rig.Row("tags right", rig.Target("at least 90%", percent(all.rightTags, all.arrivals) >= 90))
	rig.Row("right reports", rig.Target("at least 80%", percent(all.rightReports, all.arrivals) >= 80))
	rig.Row("wrong reports", rig.Target("at most 1%", percent(all.wrongReports, all.reports) <= 1))
}

func measureFold(t testing.TB, images []siteImage, fold string) score {
	folder := t.TempDir()
	store := func(images []siteImage) {
		for _, image := range images {
			testrig.WriteFile(t, folder, image.uid+".dcm", image.file)
		}
	}
	stored := slices.DeleteFunc(slices.Clone(images), func(image siteImage) bool { return image.fold == fold })
	arrivals := slices.DeleteFunc(slices.Clone(images), func(image siteImage) bool { return image.fold != fold })

	store(stored)
	akin := akintest.Serve(t, fmt.Sprintf("[archives.main]\nkind = 'folder'\npath = %q\nwrite_reports = true", folder))
	defer akin.Stop()
	akin.Settle("main", len(stored))

	teach(t, akin, stored)
	progress := akintest.Call[api.TeachingProgress](akin, "GET /teach", nil)
	approveLatestModel(t, akin, progress)

	store(arrivals)
	akin.Settle("main", len(images))
	s := score{answers: progress.Answers, taught: progress.Taught}
	for _, image := range arrivals {
		if !*hands || image.isHand() {
			s.count(image, akin.Record(image.uid))
		}
	}
	return s
}

// teach answers questions as a person would who sees only their images.
// It names the commonest body part and view among them, and excepts the rest.
func teach(t testing.TB, akin *akintest.Akin, stored []siteImage) {
	truths := map[string]irma.Code{}
	for _, image := range stored {
		truths[image.uid] = image.truth
	}
	for range *answers {
		response := akin.Try("GET /teach/next", nil)
		if response.Status == http.StatusNoContent {
			return
		}
		question := akintest.Decode[api.Question](t, response.Body)
		counts := map[irma.Code]int{}
		var commonest irma.Code
		for _, image := range question.Images {
			truth := truths[image.SOPInstanceUID]
			counts[truth]++
			if counts[truth] > counts[commonest] {
				commonest = truth
			}
		}
		answer := api.TeachingAnswer{Code: commonest.String()}
		for _, image := range question.Images {
			if truths[image.SOPInstanceUID] != commonest {
				answer.Except = append(answer.Except, image.SOPInstanceUID)
			}
		}
		akintest.Call[api.Question](akin, fmt.Sprint("POST /teach/", question.ID), akintest.JSON(t, answer))
	}
}

// approveLatestModel waits until Akin has, unasked, trained a model after the last answer. It approves the active one.
func approveLatestModel(t testing.TB, akin *akintest.Akin, progress api.TeachingProgress) {
	var lastAnswer time.Time
	if len(progress.Latest) > 0 {
		lastAnswer = progress.Latest[0].At
	}
	var active int
	testrig.Eventually(t, "a model that has learnt every answer", func() bool {
		models := akintest.Call[api.Models](akin, "GET /models", nil).Models
		time.Sleep(time.Second)
		active = 1 + slices.IndexFunc(models, func(m *api.Model) bool { return m.Active })
		if active == 0 {
			return false
		}
		latest := models[len(models)-1]
		isSettled := latest.Active || latest.Check.Verdict != "promoted"
		return isSettled && latest.TrainedAt.After(lastAnswer) && latest.Images >= progress.Taught
	})
	akintest.Call[api.Model](akin, fmt.Sprintf("POST /models/%d/approve", active), nil)
}
