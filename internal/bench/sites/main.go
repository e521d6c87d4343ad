// Command sites measures the tags and reports that `akin serve` gives at made-up hospitals, with default settings and
// no encoder. Four folds of a site's images are its archive, and the fifth arrives once the model is approved.
//
// The sites typical and foreign are the IRMA images with English and German headers, of which 6% have the wrong
// protocol and 9% more the wrong body part. The site twice has twice those errors, and chests is nine tenths chests. At
// station, one of three stations always has CHEST in BodyPartExamined, and at protocol in its description too. The site
// unifesp has only a body part, which is wrong in 15%. A repair is a right report for an image whose BodyPartExamined
// is empty or wrong.
package main

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/akin/internal/bench/rig"
)

var (
	siteNames = flag.String("sites", "typical,foreign,twice,station,protocol,chests,unifesp", "the sites to measure")
	folds     = flag.String("folds", "01234", "the folds that arrive, each in its turn")
	seed      = flag.Uint64("seed", 1, "decides the errors that are added to the headers")
)

// tuningFolds are those on which the method's constants were chosen.
const tuningFolds = "012"

func main() { rig.Main(run) }

func run(t testing.TB) {
	if *routes {
		measureRoutes(t)
		return
	}
	measure(t, serve)
}

// measure prints a row for each site, and one more for its folds that had no part in any choice.
func measure(t testing.TB, tag func(t testing.TB, archive, arrivals []radiograph) []outcome) {
	rig.Table("site", "folds", "images", "header alone", "pixels alone", "tags right", "right reports",
		"wrong, of reports", "repairs", "in review", "audit finds", "audit's precision")
	for name := range strings.SplitSeq(*siteNames, ",") {
		images := site(t, name)
		var all, untouched []outcome
		for _, fold := range *folds {
			arrives := func(r radiograph) bool { return r.fold == string(fold) }
			archive := slices.DeleteFunc(slices.Clone(images), arrives)
			arrivals := slices.DeleteFunc(slices.Clone(images), func(r radiograph) bool { return !arrives(r) })
			outcomes := tag(t, archive, arrivals)
			all = append(all, outcomes...)
			if !strings.ContainsRune(tuningFolds, fold) {
				untouched = append(untouched, outcomes...)
			}
		}
		printScores(name, *folds, all)
		if len(untouched) > 0 && len(untouched) < len(all) {
			printScores(name, strings.Trim(*folds, tuningFolds), untouched)
		}
	}
}

// percent returns a share as text.
func percent(count, of int) string {
	if of == 0 {
		return ""
	}
	return fmt.Sprintf("%.1f%%", 100*float64(count)/float64(of))
}
