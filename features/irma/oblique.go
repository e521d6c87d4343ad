package irma

// The IRMA code has no term for "any oblique view". Its branch 4 has three obliques (41, 49 and 4a), and beside them
// only special views of the head. An oblique view whose sort or side is not known is therefore 4**.
const (
	obliqueOrSpecial = "4"
	oblique          = "41"
	head             = "2"
)

// toBeNamed returns the code by which c is put in words or in DICOM's terms. That is c itself, except that 4** becomes
// the plain oblique view where the body part rules out the views of the head.
func (c Code) toBeNamed() Code {
	anatomy := c.Stated(Anatomy)
	mayBeHead := anatomy == "" || within(anatomy, "0") || within(anatomy, head)
	if c.Stated(Direction) != obliqueOrSpecial || mayBeHead {
		return c
	}
	return c.WithAxis(Direction, oblique)
}
