package cli

import (
	"fmt"
	"strconv"
	"strings"

	"example.com/akin/features/cervigram"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/record"
)

// describeMarkings puts the markings of a cervigram in words.
func describeMarkings(markings []api.Marking) string {
	var descriptions []string
	for _, marking := range markings {
		descriptions = append(descriptions, describeMarking(marking))
	}
	return strings.Join(descriptions, "; ")
}

// describeMarking lists the regions of a marking, and says if no person has confirmed the marking or its os.
func describeMarking(marking api.Marking) string {
	text := describeRegions(marking.Regions)
	switch {
	case marking.Proposal:
		return text + " (proposal)"
	case marking.Landmark == string(record.ProposedLandmark):
		return text + " (proposed os)"
	}
	return text
}

// describeRegions lists regions with their clock positions, as in "acetowhite at 2, blood around the os".
func describeRegions(regions []cervigram.Position) string {
	if len(regions) == 0 {
		return "no region"
	}
	var descriptions []string
	for _, region := range regions {
		place := fmt.Sprint("at ", region.Clock)
		if region.Circumferential {
			place = "around the os"
		}
		descriptions = append(descriptions, string(region.Type)+" "+place)
	}
	return strings.Join(descriptions, ", ")
}

// swedeScore returns the Swede score as text, or "" if there is none.
func swedeScore(findings api.Findings) string {
	if findings.Swede == nil {
		return ""
	}
	return strconv.Itoa(*findings.Swede)
}
