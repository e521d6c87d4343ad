// Command knee measures, through a server, how often similar cases have the same arthritis grade as their query.
// It compares the plain search with the ranking that is learnt from the grades, with one round of feedback,
// and with a box round the joint.
//
// The methods' settings were chosen on folds 0 to 2, so every table also gives the queries of folds 3 and 4 apart.
package main

import (
	"flag"
	"testing"

	"example.com/akin/internal/bench/rig"
)

var encoder = flag.String("encoder", "none", "the folder of the pretrained encoder")

func main() { rig.Main(run) }

func run(t testing.TB) {
	s := serve(t, readKnees(t))
	measureLike(s)
	measureFeedback(s)
	measureBox(s)
}
