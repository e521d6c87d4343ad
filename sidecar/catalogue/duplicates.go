package catalogue

import (
	"context"
	"errors"
	"slices"

	"example.com/akin/sidecar/record"
)

// A duplicate is a picture that an archive has under two patients at once. It is probably misfiled under one of them.
//
// Its reports are written as any others. Each says only what the picture shows, which is true in either patient's
// record, and names no other patient. Akin cannot tell which patient is the right one, and an archive that is merging
// two patients has both for a while. When a person removes the wrong image, that counts as any other deletion.

// maxPatientsOfPicture bounds how many patients are listed for one picture.
const maxPatientsOfPicture = 10

// IsGone tells that an archive no longer holds an image which is still in the catalogue.
type IsGone func(context.Context, *record.Instance) bool

// DuplicatesOf returns an image of each other patient under whom an image's archive has the same picture.
func (c *Catalogue) DuplicatesOf(ctx context.Context, i *record.Instance, isGone IsGone) ([]*record.Instance, error) {
	others, err := c.db.InstancesOfPicture(ctx, i.Archive, i.Pixels, maxPatientsOfPicture)
	if err != nil {
		return nil, err
	}
	others = slices.DeleteFunc(others, func(other *record.Instance) bool { return !i.IsOtherPatient(other) })
	if len(others) == 0 {
		return nil, nil
	}
	showsNobody, err := c.showsNobody(ctx, i)
	if err != nil || showsNobody {
		return nil, err
	}
	// Akin may hear of the deletion that ends a merge much later than of the new image.
	return slices.DeleteFunc(others, func(other *record.Instance) bool { return isGone(ctx, other) }), nil
}

// showsNobody tells that an image is blank or a test pattern, which may rightly be filed under many patients.
func (c *Catalogue) showsNobody(ctx context.Context, i *record.Instance) (bool, error) {
	if i.IsTestPattern() {
		return true, nil
	}
	picture, err := c.WorkingCopy(ctx, i)
	if errors.Is(err, record.ErrDamaged) || errors.Is(err, record.ErrNotFound) {
		return false, nil
	}
	return err == nil && record.IsBlankOrPattern(picture), err
}

// Duplicates returns the images of up to limit duplicates, newest first. Of the filter, only the kinds and the archives
// count. before is 0 for the first page, and then the next of the last answer, which is 0 at the end.
func (c *Catalogue) Duplicates(
	ctx context.Context, filter record.Filter, before int64, limit int, isGone IsGone,
) (duplicates [][]*record.Instance, next int64, err error) {
	// Some candidates turn out to be none. This many keep the work for one page bounded.
	mostCandidates := 5 * limit
	candidates, err := c.db.SharedPictures(ctx, filter, before, mostCandidates+1)
	if err != nil {
		return nil, 0, err
	}
	for n, candidate := range candidates {
		if len(duplicates) == limit || n == mostCandidates {
			return duplicates, candidates[n-1].Newest, nil
		}
		images, err := c.imagesOfDuplicate(ctx, candidate, isGone)
		if err != nil {
			return nil, 0, err
		}
		if images != nil {
			duplicates = append(duplicates, images)
		}
	}
	return duplicates, 0, nil
}

// imagesOfDuplicate returns an image of each patient who has a picture, or nil if that is no duplicate.
func (c *Catalogue) imagesOfDuplicate(
	ctx context.Context, picture *record.SharedPicture, isGone IsGone,
) ([]*record.Instance, error) {
	images, err := c.db.InstancesOfPicture(ctx, picture.Archive, picture.Pixels, maxPatientsOfPicture)
	if err != nil {
		return nil, err
	}
	first := slices.IndexFunc(images, func(i *record.Instance) bool { return i.Patient.ID != "" && !isGone(ctx, i) })
	if first < 0 {
		return nil, nil
	}
	others, err := c.DuplicatesOf(ctx, images[first], isGone)
	if err != nil || len(others) == 0 {
		return nil, err
	}
	return append([]*record.Instance{images[first]}, others...), nil
}
