package main

import (
	"fmt"
	"strings"

	"example.com/akin/internal/bench/rig"
)

// pageSize is the number of results that are marked, and of those that are then scored.
const pageSize = 10

// measureFeedback marks the first ten results of each knee by whether they have its grade. It prints the share of that
// grade in the next ten, without the marks and with them.
func measureFeedback(s *site) {
	rig.Table("share of the same grade in the next ten", "folds 0 to 2", "folds 3 and 4", "all", "target")
	for _, search := range []struct{ title, parameters string }{
		{title: "the plain search"},
		{title: "`like`", parameters: "like=grade"},
	} {
		var unmarked, marked []outcome
		for _, query := range s.knees {
			results := s.similar(query, fmt.Sprintf("%s&k=%d", search.parameters, 2*pageSize))
			refined := s.similar(query, search.parameters+s.marksOf(query, results[:pageSize]))
			unmarked = append(unmarked, outcome{query: query, value: s.shareOfGrade(query, results[pageSize:])})
			marked = append(marked, outcome{query: query, value: s.shareOfGrade(query, refined)})
		}

		tuningBefore, untouchedBefore, allBefore := byFolds(unmarked, meanValue)
		tuning, untouched, all := byFolds(marked, meanValue)
		var target string
		if search.parameters == "" {
			target = rig.Target("a third more", min(untouched/untouchedBefore, all/allBefore) >= 4.0/3)
		}
		ofTuning := change(tuningBefore, tuning)
		ofUntouched := change(untouchedBefore, untouched)
		rig.Row(search.title, ofTuning, ofUntouched, change(allBefore, all), target)
	}
}

// marksOf returns the parameters more and less, as a reader who knows the grades would set them.
func (s *site) marksOf(query knee, results []string) string {
	var more, less []string
	for _, uid := range results {
		if s.grades[uid] == query.grade {
			more = append(more, uid)
		} else {
			less = append(less, uid)
		}
	}
	return "&more=" + strings.Join(more, ",") + "&less=" + strings.Join(less, ",")
}

func (s *site) shareOfGrade(query knee, results []string) (share float64) {
	for _, uid := range results {
		if s.grades[uid] == query.grade {
			share += 1 / float64(len(results))
		}
	}
	return share
}

func change(before, after float64) string {
	return fmt.Sprintf("%.3f to %.3f, %+.0f%%", before, after, 100*(after/before-1))
}
