package main

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/internal/testrig/storescp"
	"example.com/akin/sidecar/api"
)

var (
	routes     = flag.Bool("routes", false, "measure a route for frontal chests, in place of tags and reports")
	thresholds = flag.String("thresholds", "", "with -routes, further thresholds to try, such as 0.5,0.99")
)

// defaultThreshold stands for a route that states no threshold.
const defaultThreshold = "default"

// A routedImage is an arrival, with the thresholds of the routes whose destinations received it.
type routedImage struct {
	radiograph
	receivedAt []string
}

func (r radiograph) isFrontalChest() bool { return r.part == "5" && r.view == "1" }

// headerSaysChest and headerSaysFrontalChest are the rules that a PACS could route by.
func (r radiograph) headerSaysChest() bool { return r.header.BodyPartExamined == "CHEST" }

func (r radiograph) headerSaysFrontalChest() bool {
	return r.headerSaysChest() && slices.Contains([]string{"AP", "PA"}, r.header.ViewPosition)
}

// headerAllowsFrontalChest also lets an empty ViewPosition through.
func (r radiograph) headerAllowsFrontalChest() bool {
	return r.headerSaysFrontalChest() || (r.headerSaysChest() && r.header.ViewPosition == "")
}

// measureRoutes prints the precision and the recall of routes for frontal chests, and those of rules on the header.
func measureRoutes(t testing.TB) {
	tried := append([]string{defaultThreshold}, strings.FieldsFunc(*thresholds, func(r rune) bool { return r == ',' })...)
	rig.Table("site", "folds", "rule", "sent", "precision", "recall", "target")
	for name := range strings.SplitSeq(*siteNames, ",") {
		images := site(t, name)
		var all []routedImage
		for _, fold := range *folds {
			arrives := func(r radiograph) bool { return r.fold == string(fold) }
			archive := slices.DeleteFunc(slices.Clone(images), arrives)
			arrivals := slices.DeleteFunc(slices.Clone(images), func(r radiograph) bool { return !arrives(r) })
			all = append(all, serveRoutes(t, archive, arrivals, tried)...)
		}
		printRouteScores(name, *folds, all, tried)
		wasTunedOn := func(r routedImage) bool { return strings.Contains(tuningFolds, r.fold) }
		untouched := slices.DeleteFunc(slices.Clone(all), wasTunedOn)
		if len(untouched) > 0 && len(untouched) < len(all) {
			printRouteScores(name, strings.Trim(*folds, tuningFolds), untouched, tried)
		}
	}
}

// serveRoutes runs Akin beside a folder that holds the archive, with a route and a storescp for each threshold.
// Once Akin has trained a model, it stores the arrivals. The model is not approved, and no report is written.
func serveRoutes(t testing.TB, archive, arrivals []radiograph, thresholds []string) []routedImage {
	folder := t.TempDir()
	for _, r := range archive {
		file, uid := encode(t, r)
		testrig.WriteFile(t, folder, uid, file)
	}
	settings := fmt.Sprintf("[archives.main]\nkind = 'folder'\npath = %q\n", folder)
	var destinations []*storescp.Server
	for n, threshold := range thresholds {
		scp := storescp.Start(t)
		destinations = append(destinations, scp)
		const route = "[[routes]]\nname = 'r%d'\nshows = 'chest frontal'\nurl = %q\nae_title = 'AI'\n"
		settings += fmt.Sprintf(route, n, scp.URL)
		if threshold != defaultThreshold {
			settings += "threshold = " + threshold + "\n"
		}
	}
	files := map[string][]byte{}
	byUID := map[string]radiograph{}
	for _, r := range arrivals {
		file, uid := encode(t, r)
		files[uid] = file
		byUID[uid] = r
	}

	a := akintest.Serve(t, settings)
	defer a.Stop()
	a.Settle("main", len(archive))
	testrig.Eventually(t, "a model to tag", func() bool { return a.Status().Model != "" })
	model := a.Status().Model
	for uid, file := range files {
		testrig.WriteFile(t, folder, uid, file)
	}
	a.Settle("main", len(archive)+len(arrivals))
	testrig.Eventually(t, "the routes to send", func() bool {
		return !slices.ContainsFunc(a.Status().Destinations, func(d api.DestinationStatus) bool { return d.Pending > 0 })
	})
	if a.Status().Model != model {
		t.Fatal("a later model, which has seen the arrivals, may have decided what was sent")
	}

	receivedAt := map[string][]string{}
	for n, scp := range destinations {
		for uid := range scp.Received() {
			if files[uid] == nil {
				t.Fatalf("%s was sent, and is no arrival", uid)
			}
			receivedAt[uid] = append(receivedAt[uid], thresholds[n])
		}
	}
	var routed []routedImage
	for uid, r := range byUID {
		routed = append(routed, routedImage{radiograph: r, receivedAt: receivedAt[uid]})
	}
	return routed
}

func printRouteScores(site, folds string, images []routedImage, thresholds []string) {
	row := func(rule string, hasTarget bool, sends func(routedImage) bool) {
		var sent, wanted, right int
		for _, r := range images {
			if sends(r) {
				sent++
			}
			if r.isFrontalChest() {
				wanted++
			}
			if sends(r) && r.isFrontalChest() {
				right++
			}
		}
		target := ""
		if hasTarget {
			target = rig.Target("99% and 97%", 100*right >= 99*sent && 100*right >= 97*wanted)
		}
		recall := fmt.Sprintf("%s (%d of %d)", percent(right, wanted), right, wanted)
		rig.Row(site, folds, rule, sent, percent(right, sent), recall, target)
	}
	for _, threshold := range thresholds {
		received := func(r routedImage) bool { return slices.Contains(r.receivedAt, threshold) }
		row("route, threshold "+threshold, threshold == defaultThreshold && site == "typical", received)
	}
	row("CHEST, and AP or PA", false, routedImage.headerSaysFrontalChest)
	row("CHEST, and AP, PA or no view", false, routedImage.headerAllowsFrontalChest)
}
