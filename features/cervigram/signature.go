package cervigram

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"

	"example.com/akin/features/cervigram/internal/plane"
)

// Version numbers the definition of Signature and Key. Those of two versions
// cannot be compared: compute them again from the working copy and the marking.
const Version = 1

// A Signature is all that a search needs of one marking on one photograph.
type Signature struct {
	// RadiusEstimated says that the marking had no cervix outline.
	RadiusEstimated bool
	// Regions are in the marking's order.
	Regions []RegionSignature
}

// A RegionSignature holds the four cues of one region.
type RegionSignature struct {
	Type       RegionType
	Place      Place // location and size
	Appearance Appearance
	Baselines  *Baselines // nil unless another method was asked for
}

// Position says where the region lies.
func (r RegionSignature) Position() Position { return r.Place.Position(r.Type) }

// Describe validates a marking and computes its signature. The marking is in the
// pixels of the original photograph, whose size is given; working is its
// WorkingCopy. Name in also the other methods that searches should be able to use.
func Describe(working image.Image, original image.Point, m Marking, also ...Method) (Signature, error) {
	f, err := m.Frame(original)
	if err != nil {
		return Signature{}, err
	}
	size := working.Bounds().Size()
	if off := plane.Fit(original, max(size.X, size.Y)).Sub(size); working.Bounds().Empty() || max(off.X, -off.X, off.Y, -off.Y) > 1 {
		return Signature{}, fmt.Errorf("a %d×%d image is no working copy of a %d×%d photograph", size.X, size.Y, original.X, original.Y)
	}
	// The paper's method counts pixels, and those are the working copy's.
	k := float64(size.X) / float64(original.X)
	reduced := m.Mapped(func(p Point) Point { return p.times(k) })
	reducedFrame := Frame{OS: *reduced.OS, AxisDegrees: f.AxisDegrees, Radius: k * f.Radius}

	s := newSurface(working)
	sig := Signature{RadiusEstimated: f.Estimated}
	for i, r := range m.Regions {
		sig.Regions = append(sig.Regions, RegionSignature{
			Type:       r.Type.Canonical(),
			Place:      f.Place(r),
			Appearance: s.appearance(s.mattePixels(r, original)),
			Baselines:  reducedFrame.Baselines(reduced.Regions[i], reduced.Cervix, also...),
		})
	}
	return sig, nil
}

// The stored form is little-endian: a signatureHeader, then for each region a
// regionHeader, the type's name, and the baselines that the header counts.
type (
	signatureHeader struct {
		Magic           [4]byte
		Version         uint8
		RadiusEstimated bool
		Regions         uint8
	}
	regionHeader struct {
		Place          Place
		Appearance     Appearance
		TypeBytes      uint8
		Paper, Angle   uint8
		RHistogramBins uint16
	}
)

var signatureMagic = [4]byte{'A', 'K', 'C', 'X'}

// ErrVersion is wrapped by the error for a stored signature of another Version.
var ErrVersion = errors.New("cervigram signature of another version")

// MarshalBinary returns the stored form: 7 bytes, and about 190 for each region without baselines.
func (s Signature) MarshalBinary() ([]byte, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	parts := []any{signatureHeader{signatureMagic, Version, s.RadiusEstimated, uint8(len(s.Regions))}}
	for _, r := range s.Regions {
		var b Baselines
		if r.Baselines != nil {
			b = *r.Baselines
		}
		h := regionHeader{r.Place, r.Appearance, uint8(len(r.Type)), uint8(len(b.Paper)), uint8(len(b.Angle)), uint16(len(b.R))}
		parts = append(parts, h, []byte(r.Type), b.Paper, b.Angle, b.R)
	}
	var out bytes.Buffer
	for _, part := range parts {
		if err := binary.Write(&out, binary.LittleEndian, part); err != nil {
			return nil, err
		}
	}
	return out.Bytes(), nil
}

// UnmarshalBinary reads the stored form.
func (s *Signature) UnmarshalBinary(data []byte) error {
	in := bytes.NewReader(data)
	var h signatureHeader
	if err := binary.Read(in, binary.LittleEndian, &h); err != nil || h.Magic != signatureMagic {
		return errors.New("not a cervigram signature")
	}
	if h.Version != Version {
		return fmt.Errorf("%w: it is %d, and this program reads %d", ErrVersion, h.Version, Version)
	}
	out := Signature{RadiusEstimated: h.RadiusEstimated}
	for i := range int(h.Regions) {
		r, err := readRegion(in)
		if err != nil {
			return fmt.Errorf("cervigram signature is cut short in region %d: %w", i+1, err)
		}
		out.Regions = append(out.Regions, r)
	}
	if in.Len() > 0 {
		return fmt.Errorf("cervigram signature has %d bytes after its end", in.Len())
	}
	if err := out.check(); err != nil {
		return err
	}
	*s = out
	return nil
}

func readRegion(in io.Reader) (RegionSignature, error) {
	var h regionHeader
	if err := binary.Read(in, binary.LittleEndian, &h); err != nil {
		return RegionSignature{}, err
	}
	var name []byte
	var b Baselines
	err := errors.Join(readSlice(in, &name, int(h.TypeBytes)), readSlice(in, &b.Paper, int(h.Paper)),
		readSlice(in, &b.Angle, int(h.Angle)), readSlice(in, &b.R, int(h.RHistogramBins)))
	if err != nil {
		return RegionSignature{}, io.ErrUnexpectedEOF
	}
	r := RegionSignature{Type: RegionType(name), Place: h.Place, Appearance: h.Appearance}
	if b.Paper != nil || b.Angle != nil || b.R != nil {
		r.Baselines = &b
	}
	return r, nil
}

func readSlice[T byte | uint16 | float32](in io.Reader, into *[]T, n int) error {
	if n == 0 {
		return nil
	}
	*into = make([]T, n)
	return binary.Read(in, binary.LittleEndian, *into)
}

// check refuses what Describe cannot have made, and would spoil a ranking.
func (s Signature) check() error {
	if len(s.Regions) > MaxRegions {
		return fmt.Errorf("cervigram signature has %d regions; the limit is %d", len(s.Regions), MaxRegions)
	}
	for i, r := range s.Regions {
		p, l := r.Place, r.Place.Location
		shares := append(p.QuadrantShares[:], l.AngleRange, l.RadiusRange, l.Angle, l.Radius, l.Extent, p.Start, p.Concentration)
		bad := slices.ContainsFunc(shares, func(v float64) bool { return v != unit(v) })
		if r.Baselines != nil {
			bad = bad || slices.ContainsFunc(r.Baselines.Paper, func(v float32) bool { return !finite(float64(v)) })
		}
		if bad || !finite(p.Size+p.Elongation[0]+p.Elongation[1]) || p.Size <= 0 || len(r.Type) > MaxTypeBytes {
			return fmt.Errorf("cervigram signature is damaged: region %d has a value out of range", i+1)
		}
	}
	return nil
}
