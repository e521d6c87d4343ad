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
// Package propose suggests markings, and package phantom draws synthetic cervigrams.
package cervigram
