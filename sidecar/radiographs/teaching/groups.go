package teaching

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/record"
)

const (
	// groupRadius is the distance between signatures within which images nearly always show the same body part.
	groupRadius = 0.55
	// farDistance is how far a group must be from the largest one of its label to be unlike it.
	farDistance = 0.6
)

// Label is a body part and view that headers give, with the visual groups of its images.
type Label struct {
	Code irma.Code
	// Count is the number of sampled images that have the label.
	Count int
	// Groups has the largest group first, then those that are unlike it, and then the rest, each by size.
	Groups []Group
}

// Group is some images that look alike.
type Group struct {
	// Images has up to [MaxImages] images of one archive, the most typical first.
	Images []*record.Instance
	// Count is the number of sampled images in the group.
	Count int
	// Unlike tells that the group is far from the largest one of its label.
	Unlike bool
}

// Labels returns the labels that a model would take from the headers of a sample, the commonest first.
// Images that a person has labelled are left out, since their headers no longer count.
func (t *Teaching) Labels(ctx context.Context, filter record.Filter) ([]Label, error) {
	images, err := t.sample(ctx, radiographsIn(filter))
	if err != nil {
		return nil, err
	}
	pool, err := t.pool(ctx, images)
	if err != nil {
		return nil, err
	}
	var labels []Label
	for class, members := range byClass(pool) {
		label := Label{Code: class}
		for _, g := range visualGroups(members) {
			fromHeaders := slices.DeleteFunc(g.members, func(p *picture) bool { return p.said })
			if len(fromHeaders) > 0 {
				label.Count += len(fromHeaders)
				group := Group{Images: firstOfOneArchive(fromHeaders), Count: len(fromHeaders), Unlike: g.isUnlike()}
				label.Groups = append(label.Groups, group)
			}
		}
		if label.Count > 0 {
			labels = append(labels, label)
		}
	}
	slices.SortFunc(labels, func(a, b Label) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Code.String(), b.Code.String()))
	})
	return labels, nil
}

// firstOfOneArchive returns up to [MaxImages] of the pictures that are in the archive of the first.
func firstOfOneArchive(pictures []*picture) (images []*record.Instance) {
	for _, p := range pictures {
		if p.Archive == pictures[0].Archive && len(images) < MaxImages {
			images = append(images, p.Instance)
		}
	}
	return images
}

// byClass sorts the pictures that have a label by its class.
func byClass(pool []*picture) map[irma.Code][]*picture {
	classes := map[irma.Code][]*picture{}
	for _, p := range pool {
		classes[p.class] = append(classes[p.class], p)
	}
	maps.DeleteFunc(classes, func(class irma.Code, _ []*picture) bool { return class.IsUnknown() })
	return classes
}

// visualGroup is the pictures that are nearer to one centre than to any other.
type visualGroup struct {
	// members is in the order of distance from the centre, which is the first.
	members []*picture
	// remoteness is the mean distance of the members from their nearest picture in the largest group.
	remoteness float64
}

func (g visualGroup) isUnlike() bool { return g.remoteness >= farDistance }

// visualGroups divides some pictures into groups that look alike, in the order of [Label.Groups].
func visualGroups(pictures []*picture) []visualGroup {
	centres := chooseCentres(pictures)
	membersOf := map[*picture][]*picture{}
	for _, p := range pictures {
		centre, _ := nearestTo(p, centres)
		membersOf[centre] = append(membersOf[centre], p)
	}
	var groups []visualGroup
	for _, centre := range centres {
		members := membersOf[centre]
		slices.SortStableFunc(members, func(a, b *picture) int {
			return cmp.Compare(centre.distance(a), centre.distance(b))
		})
		groups = append(groups, visualGroup{members: members})
	}
	slices.SortStableFunc(groups, func(a, b visualGroup) int { return cmp.Compare(len(b.members), len(a.members)) })

	others := groups[1:]
	for n, g := range others {
		for _, p := range g.members {
			_, distance := nearestTo(p, groups[0].members)
			others[n].remoteness += distance / float64(len(g.members))
		}
	}
	unlike := slices.DeleteFunc(slices.Clone(others), func(g visualGroup) bool { return !g.isUnlike() })
	alike := slices.DeleteFunc(others, visualGroup.isUnlike)
	return slices.Concat(groups[:1], unlike, alike)
}

// chooseCentres returns pictures such that every other is within [groupRadius] of one.
// Those with the most neighbours are tried first.
func chooseCentres(pictures []*picture) (centres []*picture) {
	// In a large label the neighbours are counted only among every few pictures, to keep within this many pairs.
	const mostPairs = 256 * 256
	step := (len(pictures)*len(pictures) + mostPairs - 1) / mostPairs

	neighbours := make(map[*picture]int, len(pictures))
	for _, p := range pictures {
		for n := 0; n < len(pictures); n += step {
			if pictures[n] != p && p.distance(pictures[n]) < groupRadius {
				neighbours[p]++
			}
		}
	}
	byNeighbours := slices.Clone(pictures)
	slices.SortStableFunc(byNeighbours, func(a, b *picture) int { return cmp.Compare(neighbours[b], neighbours[a]) })
	for _, p := range byNeighbours {
		if _, distance := nearestTo(p, centres); distance >= groupRadius {
			centres = append(centres, p)
		}
	}
	return centres
}

// nearestTo returns the one of some pictures that is nearest to p. If there are none, the distance is infinite.
func nearestTo(p *picture, others []*picture) (nearest *picture, distance float64) {
	distance = math.Inf(1)
	for _, other := range others {
		if d := p.distance(other); d < distance {
			nearest = other
			distance = d
		}
	}
	return nearest, distance
}
