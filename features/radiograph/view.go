package radiograph

import (
	"image"

	"example.com/akin/internal/simd"
)

// A View is a working copy with what has been found in it. Its Signature, Cues and Field share most
// of their work, which is done when first needed. A View is for one goroutine at a time.
type View struct {
	img *image.Gray
	// These are nil until they are first needed.
	cachedField   *field
	cachedUpright *uprightFeatures
	cachedCues    *Cues
}

// NewView returns a View of a working copy, which must not change while the View is in use.
func NewView(img *image.Gray) *View { return &View{img: img} }

// Image returns the working copy.
func (v *View) Image() *image.Gray { return v.img }

// field returns the exposed field, and finds it on the first call.
func (v *View) field() *field {
	if v.cachedField == nil {
		v.cachedField = findField(v.img)
	}
	return v.cachedField
}

// uprightFeatures are those of the field without any tilt. Signature and Cues both need them.
type uprightFeatures struct {
	plane  plane
	scales *scales
	grids  grids
	// shapes has the shape vectors of the plane and of its mirror image.
	shapes simd.Matrix
	key    Key
}

// upright returns the uprightFeatures, and computes them on the first call.
func (v *View) upright() *uprightFeatures {
	if v.cachedUpright != nil {
		return v.cachedUpright
	}
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	f := v.field()
	u := &uprightFeatures{plane: f.plane(), shapes: simd.NewMatrix(2, shapeLen)}
	u.scales = newScales(u.plane)
	grids := w.grids(u.plane, u.scales)
	builtinVocabulary().shapes(w, grids, everyShare, u.shapes)
	u.grids = grids.clone()
	// The key comes last, because it overwrites its grid.
	u.key = w.key(u.plane, grids[keyScale], f.aspect())
	v.cachedUpright = u
	return u
}
