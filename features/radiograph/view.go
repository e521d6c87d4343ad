package radiograph

import (
	"image"

	"example.com/akin/internal/simd"
)

// A View is a working copy with what has been found in it. Its Signature, Cues and Field share most
// of their work, which is done when first needed. A View is for one goroutine at a time.
type View struct {
	img     *image.Gray
	exposed *field
	// upright is nil until the shapes have been surveyed.
	upright *survey
}

// NewView looks at a working copy, which must not change while the View is in use.
func NewView(img *image.Gray) *View { return &View{img: img} }

// Image returns the working copy.
func (v *View) Image() *image.Gray { return v.img }

func (v *View) field() *field {
	if v.exposed == nil {
		v.exposed = findField(v.img)
	}
	return v.exposed
}

// A survey is what Signature and Cues both take from the field as it stands.
type survey struct {
	plane  plane
	scales *scales
	// shapes has the shape vectors of the plane and of its mirror image.
	shapes simd.Matrix
	key    Key
}

func (v *View) survey() *survey {
	if v.upright == nil {
		w := workspaces.Get().(*workspace)
		defer workspaces.Put(w)
		f := v.field()
		s := &survey{plane: f.plane(), shapes: simd.NewMatrix(2, shapeLen)}
		s.scales = newScales(s.plane)
		grids := w.grids(s.plane, s.scales)
		builtinLexicon().shapes(w, grids, s.shapes)
		s.key = w.key(s.plane, grids[keyScale], f.aspect())
		v.upright = s
	}
	return v.upright
}
