// Package phantom draws synthetic radiographs for the demo and for tests, and wraps images as DICOM.
//
// A phantom is a sum of simple solids that an X-ray beam passes through. It shows no person, and
// accuracy measured on phantoms says nothing about real images.
package phantom

import (
	"hash/fnv"
	"image"
	"math/rand/v2"

	"example.com/akin/features/irma"
)

// Kind is a body part in one view, with the header values that belong to it.
type Kind struct {
	Name                               string
	Code                               irma.Code
	BodyPart, ViewPosition, Laterality string

	width, height int
	draw          func(*plate)
}

// Kinds lists what Draw can draw.
var Kinds = []Kind{
	newKind("chest-frontal", "1113-110-500-000", 496, 512, chestFrontal),
	newKind("chest-lateral", "1113-210-500-000", 420, 512, chestLateral),
	newKind("hand", "1111-110-414-700", 384, 512, hand),
	newKind("skull", "1111-220-200-700", 512, 448, skull),
	newKind("pelvis", "1111-120-800-700", 512, 416, pelvis),
	newKind("knee", "1111-120-942-700", 320, 512, knee),
	newKind("lumbar-spine", "1111-120-330-700", 288, 512, lumbarSpine),
}

func newKind(name, code string, width, height int, draw func(*plate)) Kind {
	c := irma.MustParseCode(code)
	return Kind{
		Name:         name,
		Code:         c,
		BodyPart:     irma.BodyPart(c),
		ViewPosition: irma.ViewPosition(c),
		Laterality:   string(c.Side()),
		width:        width,
		height:       height,
		draw:         draw,
	}
}

// Draw returns a phantom of one of Kinds, 512 pixels on its long side, with bone white.
// The seed decides build, pose, exposure and noise; the same seed gives the same image.
func Draw(kind Kind, seed uint64) *image.Gray {
	// The name is mixed in so that different kinds do not share their pose and noise.
	nameHash := fnv.New64a()
	nameHash.Write([]byte(kind.Name))
	random := rand.New(rand.NewPCG(seed, nameHash.Sum64()))
	p := newPlate(kind.width, kind.height, random)
	kind.draw(p)
	return p.develop()
}
