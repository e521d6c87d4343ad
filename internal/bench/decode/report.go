package main

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	"example.com/akin/internal/bench/rig"
)

func report(size image.Point, results []result) {
	fmt.Printf("\n### %d×%d\n", size.Y, size.X)
	rig.Table(
		"syntax", "file, MB", "Akin, working image", "Akin, full", "peers: whole (net)",
		"target", "× whole", "× net", "allocated, MB (bound)",
	)
	for _, r := range results {
		fastestWhole, fastestNet := notMeasured, notMeasured
		var peers []string
		for _, p := range r.peerTimes {
			fastestWhole = min(fastestWhole, p.whole)
			fastestNet = min(fastestNet, p.net)
			peers = append(peers, fmt.Sprintf("%s %s (%s)", p.name, rig.Milliseconds(p.whole), rig.Milliseconds(p.net)))
		}
		target := ""
		if r.target > 0 {
			target = fmt.Sprint(r.target)
		}
		allocationBound := 3*r.rawSize + r.fileSize
		allocated := fmt.Sprintf("%s (%s)", megabytes(int64(r.allocated)), megabytes(allocationBound))
		rig.Row(
			r.Name, megabytes(r.fileSize), r.working, r.full, strings.Join(peers, ", "),
			target, ratio(fastestWhole, r.working, r.target), ratio(fastestNet, r.working, r.target), allocated,
		)
	}
	if slices.ContainsFunc(results, func(r result) bool { return r.dropped > 0 && r.reducedTimes != nil }) {
		reportLikeForLike(results)
	}
}

// reportLikeForLike compares Akin and the peers at the same resolution, so that Akin gains nothing by decoding less.
func reportLikeForLike(results []result) {
	rig.Table(
		"like for like", "peer",
		"Akin, full", "peer, full, net", "×",
		"Akin, working image", "peer, reduced, net", "×",
	)
	for _, r := range results {
		for _, reduced := range r.reducedTimes {
			samePeer := slices.IndexFunc(r.peerTimes, func(p peerTime) bool { return p.name == reduced.name })
			full := r.peerTimes[samePeer]
			rig.Row(
				fmt.Sprintf("%s, reduced to 1/%d", r.Name, 1<<r.dropped), full.name,
				r.full, full.net, ratio(full.net, r.full, 1),
				r.working, reduced.net, ratio(reduced.net, r.working, 1),
			)
		}
	}
}

// ratio returns how many times as fast as the peer Akin is, and marks a missed target.
func ratio(peer, akin time.Duration, target float64) string {
	if peer == notMeasured {
		return ""
	}
	times := float64(peer) / float64(akin)
	if times < target {
		return fmt.Sprintf("%.2f **missed**", times)
	}
	return fmt.Sprintf("%.1f", times)
}

func megabytes(n int64) string { return fmt.Sprintf("%.1f", float64(n)/1e6) }
