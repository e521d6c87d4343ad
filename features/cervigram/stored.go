package cervigram

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// The stored form of a Signature is little-endian: a signatureHeader, then for each
// region a regionHeader, the type's name, and the baselines that the header counts.
type (
	signatureHeader struct {
		Magic           [4]byte
		Version         uint8
		RadiusEstimated bool
		Regions         uint8
	}
	regionHeader struct {
		Place      Place
		Appearance Appearance
		// The rest are the lengths of what follows the header.
		TypeBytes      uint8
		PaperValues    uint8
		AngleBins      uint8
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
	header := signatureHeader{
		Magic:           signatureMagic,
		Version:         Version,
		RadiusEstimated: s.RadiusEstimated,
		Regions:         uint8(len(s.Regions)),
	}
	parts := []any{header}
	for _, r := range s.Regions {
		var b Baselines
		if r.Baselines != nil {
			b = *r.Baselines
		}
		h := regionHeader{
			Place:          r.Place,
			Appearance:     r.Appearance,
			TypeBytes:      uint8(len(r.Type)),
			PaperValues:    uint8(len(b.Paper)),
			AngleBins:      uint8(len(b.Angle)),
			RHistogramBins: uint16(len(b.R)),
		}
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
	err := binary.Read(in, binary.LittleEndian, &h)
	if err != nil || h.Magic != signatureMagic {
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

// readRegion reads the stored form of one region.
func readRegion(in io.Reader) (RegionSignature, error) {
	var h regionHeader
	if err := binary.Read(in, binary.LittleEndian, &h); err != nil {
		return RegionSignature{}, err
	}
	var name []byte
	var b Baselines
	// A read after one that has failed does no harm, so all four are checked at once.
	err := errors.Join(
		readSlice(in, &name, int(h.TypeBytes)),
		readSlice(in, &b.Paper, int(h.PaperValues)),
		readSlice(in, &b.Angle, int(h.AngleBins)),
		readSlice(in, &b.R, int(h.RHistogramBins)),
	)
	if err != nil {
		return RegionSignature{}, io.ErrUnexpectedEOF
	}
	r := RegionSignature{Type: RegionType(name), Place: h.Place, Appearance: h.Appearance}
	if b.Paper != nil || b.Angle != nil || b.R != nil {
		r.Baselines = &b
	}
	return r, nil
}

// readSlice reads n values into a new slice. For none, it leaves the slice nil.
func readSlice[T byte | uint16 | float32](in io.Reader, into *[]T, n int) error {
	if n == 0 {
		return nil
	}
	*into = make([]T, n)
	return binary.Read(in, binary.LittleEndian, *into)
}
