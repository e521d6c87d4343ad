package jpeg2000

import "math/bits"

// tagTree is a tag tree (B.10.2), with its levels stored from the root down.
type tagTree struct {
	nodes         []tagNode
	width, height int32
}

type tagNode struct {
	atLeast uint16 // the lower bound that the bits so far give for the node's value
	known   bool   // whether that bound is the value
}

func newTagTree(width, height int) tagTree {
	t := tagTree{width: int32(width), height: int32(height)}
	n := 0
	for level := range t.levels() {
		w, h := t.size(level)
		n += w * h
	}
	t.nodes = make([]tagNode, n)
	return t
}

func (t *tagTree) levels() int { return bits.Len32(uint32(max(t.width, t.height)-1)) + 1 }

// size returns the number of nodes across and down at a level. The leaves are level 0.
func (t *tagTree) size(level int) (width, height int) {
	return int(t.width-1)>>level + 1, int(t.height-1)>>level + 1
}

// read returns the value of a leaf, or limit if it is no less than that.
func (t *tagTree) read(h *headerBits, x, y int, limit uint16) uint16 {
	nodes := t.nodes
	value := uint16(0)
	for level := t.levels() - 1; level >= 0 && value < limit; level-- {
		width, height := t.size(level)
		node := &nodes[(y>>level)*width+(x>>level)]
		value = max(value, node.atLeast)
		for !node.known && value < limit {
			node.known = h.bit() == 1
			if !node.known {
				value++
			}
		}
		node.atLeast = value
		nodes = nodes[width*height:]
	}
	return value
}
