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
	rig.Table("syntax", "file, MB", "Akin, working image", "Akin, full", "peers: whole (net)", "target", "× whole", "× net", "allocated, MB (bound)")
	for _, r := range results {
		whole, net, peers := forever, forever, []string{}
		for _, p := range r.peerTimes {
			whole, net = min(whole, p.whole), min(net, p.net)
			peers = append(peers, fmt.Sprintf("%s %s (%s)", p.name, rig.Milliseconds(p.whole), rig.Milliseconds(p.net)))
		}
		target := ""
		if r.target > 0 {
			target = fmt.Sprint(r.target)
		}
		rig.Row(r.Name, megabytes(r.fileSize), rig.Milliseconds(r.working), rig.Milliseconds(r.full), strings.Join(peers, ", "),
			target, ratio(whole, r.working, r.target), ratio(net, r.working, r.target),
			fmt.Sprintf("%s (%s)", megabytes(int64(r.allocated)), megabytes(3*r.rawSize+r.fileSize)))
	}
	if slices.ContainsFunc(results, func(r result) bool { return r.dropped > 0 && r.reducedTimes != nil }) {
		reportLikeForLike(results)
	}
}

// reportLikeForLike sets aside the gain that comes from decoding less than the peer.
func reportLikeForLike(results []result) {
	rig.Table("like for like", "peer", "Akin, full", "peer, full, net", "×", "Akin, working image", "peer, reduced, net", "×")
	for _, r := range results {
		for _, reduced := range r.reducedTimes {
			full := r.peerTimes[slices.IndexFunc(r.peerTimes, func(p peerTime) bool { return p.name == reduced.name })]
			rig.Row(fmt.Sprintf("%s, reduced to 1/%d", r.Name, 1<<r.dropped), full.name,
				rig.Milliseconds(r.full), rig.Milliseconds(full.net), ratio(full.net, r.full, 1),
				rig.Milliseconds(r.working), rig.Milliseconds(reduced.net), ratio(reduced.net, r.working, 1))
		}
	}
}

func ratio(peer, akin time.Duration, target float64) string {
	if peer == forever {
		return ""
	}
	times := float64(peer) / float64(akin)
	if times < target {
		return fmt.Sprintf("%.2f **missed**", times)
	}
	return fmt.Sprintf("%.1f", times)
}

func megabytes(n int64) string { return fmt.Sprintf("%.1f", float64(n)/1e6) }
