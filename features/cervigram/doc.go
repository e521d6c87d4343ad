// Package cervigram finds lesions of the cervix that are alike in location,
// colour, texture and size. Location follows Xue, Long, Antani, Thoma and
// Jeronimo, "Cervicographic Image Retrieval by Spatial Similarity of Lesions";
// the other cues are Akin's own. Nothing here is a diagnosis.
//
// # From a photograph to a search
//
//	working := cervigram.WorkingCopy(photo)        // keep it, and the photograph's size
//	key := cervigram.Look(working)                 // 256 bytes; needs no marking
//	m, err := cervigram.ParseMarking(json)         // in the photograph's pixels
//	sig, err := cervigram.Describe(working, size, m)
//	stored, err := sig.MarshalBinary()
//	err = index.Put(cervigram.Case{ID: 7, Stage: cervigram.AceticAcid, Signature: sig})
//	results, err := index.Search(cervigram.ByRegion(sig.Regions[0]))
//
// A [Marking] is always in the pixels of one image, whose size goes with it;
// [Marking.Scaled] moves it to another resolution. [Locate] gives the clock
// positions without any pixels. [Trace] turns a mask into regions. Every fault of
// a marking is an [ErrMarking], and of a query an [ErrQuery].
//
// A [Case] is one marking of one photograph, so several authors' markings are
// several cases. The [Index] holds no outlines, patients or findings: results name
// a case and a region by number, and [Query.Filter] applies what the caller knows.
// Queries come from [ByRegion], [ByCase] and [ByWords].
//
// # Directions
//
// Angles run clockwise, as seen in the photograph, from the marking's 12 o'clock.
// Words use the patient's sides, and image right is the patient's left:
//
//	quadrant 1   12 to 3 o'clock   left upper
//	quadrant 2    3 to 6           left lower
//	quadrant 3    6 to 9           right lower
//	quadrant 4    9 to 12          right upper
//
// # Location
//
// A region is placed by the os, which is the opening of the cervix, by the axis, and by the radius, which is the
// greatest distance from the os to the outline of the cervix. Without that outline, the radius is half the image's long
// side, or the distance of the farthest marked point if that is greater. The paper's five values are exact integrals
// over the region's outline, and docs/cervigram-methods.md says where they depart from the paper's. The range of angles
// ignores all within 0.03 radii of the os. A region is circumferential from a range of 0.97 turns on, and lies in each
// quadrant that holds 5% of its area.
//
// The default method first compares the hours, as hour.go explains. Within an hour it compares the five values, each
// relative to the regions' spread, and the angle fades as a region closes into a ring. It also compares the elongation,
// and the area in each quadrant, so that lesions in neighbouring quadrants can compete.
//
// The angle histogram has 36 directions between points of the cervix and of the region. The R-Histogram has 36
// directions and 50 distances between points of their outlines. Both are compared by histogram intersection. They and
// the paper's method are computed only on request, since they add 3.7 kB to a region's 190 bytes.
//
// # Colour, texture, size and look
//
// The working copy is analysed at a long side of 384 pixels, in CIE L*a*b*. Specular highlights and two pixels round
// them are left out, so a region that is all highlight is at distance 1 in colour and texture.
//
//   - Colour is 8 quantiles each of L*, a*, b*, and L* against the middle of the photograph.
//   - Texture is 4 quantiles of 4 bands of detail, in L* and a*.
//   - Size is the area over that of a disc with the radius of the cervix.
//   - The look is the search key of a whole photograph. It has the colour and texture of the whole and of the middle,
//     and an 8×6 grid of colours.
//
// Each cue's distance runs from 0 to 1, and is scaled so that unrelated lesions in AnnoCerv are near 0.5. A result's
// distance is their weighted mean. While colour has weight, cases that are known to be of another stage are left out,
// unless the query asks for them.
//
// # Queries
//
// For a query by one region, a case is as far as its nearest region. For a query by a whole case, the regions of each
// type are paired one to one at the least total distance. Each region that is left over costs 1, and the total is
// divided by the larger count. For a query by words, every phrase must find a region that reaches the place that it
// names, and the distance says how well that region is centred there. Words with a grade find the regions of that grade
// first, then those without a grade, and never those of the other grade.
//
// # Checking the pixels
//
// Where a header names the cervix, [CheckNotDocument] refuses only a picture that has lines of text on an even
// background, is full of text, or is mostly blank. Where the header is silent, [CheckPhotograph] also asks for the
// glints of a wet surface, and for the colours of pink mucosa, iodine or a green filter. Other mucosa and wounds pass
// both. A stage is suggested from the median colour of the photograph's middle, so a warm lamp can suggest iodine.
//
// Package propose suggests markings, and package phantom draws synthetic cervigrams.
package cervigram
