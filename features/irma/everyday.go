package irma

// This file has the short names by which a radiology department knows body parts and views. Each word has a capital,
// and no name mentions a neighbouring part, so that a search for the word "Knee" finds knees and nothing else.

// everydayName is the name of a body part.
type everydayName struct {
	part string
	// detail is the piece of the body part that is shown, or else a second name of the whole.
	detail string
}

// everydayNames has the names by the prefix of the anatomy. A term with two sides is given as [onEitherSide] spells it.
var everydayNames = map[string]everydayName{
	"1":  {part: "Whole Body"},
	"11": {part: "Trunk"},

	"2":   {part: "Skull"},
	"21":  {part: "Skull", detail: "Facial Bones"},
	"212": {part: "Skull", detail: "Orbits"},
	"213": {part: "Skull", detail: "Nasal Bones"},
	"214": {part: "Skull", detail: "Maxilla"},
	"215": {part: "Skull", detail: "Mandible"},
	"216": {part: "Skull", detail: "TMJ"},
	"217": {part: "Skull", detail: "Sinuses"},
	"218": {part: "Skull", detail: "Jaws"},
	"22":  {part: "Skull", detail: "Base"},
	"221": {part: "Skull", detail: "Mastoid"},
	"222": {part: "Skull", detail: "Sella"},

	"3":   {part: "Spine"},
	"31":  {part: "Cervical Spine"},
	"311": {part: "Cervical Spine", detail: "Dens"},
	"32":  {part: "Thoracic Spine"},
	"33":  {part: "Lumbar Spine"},
	"34":  {part: "Spine", detail: "Sacrum"},
	"35":  {part: "Spine", detail: "Coccyx"},

	"4":   {part: "Upper Limb"},
	"41":  {part: "Hand"},
	"411": {part: "Hand", detail: "Finger"},
	"42":  {part: "Wrist"},
	"43":  {part: "Forearm"},
	"44":  {part: "Elbow"},
	"45":  {part: "Humerus", detail: "Upper Arm"},
	"46":  {part: "Shoulder"},
	"461": {part: "Shoulder", detail: "Scapula"},
	"464": {part: "Shoulder", detail: "AC Joint"},

	"5":   {part: "Chest"},
	"51":  {part: "Chest", detail: "Bones"},
	"511": {part: "Chest", detail: "Clavicle"},
	"512": {part: "Chest", detail: "SC Joints"},
	"513": {part: "Chest", detail: "Sternum"},
	"515": {part: "Chest", detail: "Ribs"},

	"6": {part: "Breast"},
	"7": {part: "Abdomen"},

	"8":   {part: "Pelvis"},
	"811": {part: "Pelvis", detail: "SI Joints"},

	"9":   {part: "Lower Limb"},
	"91":  {part: "Foot"},
	"911": {part: "Foot", detail: "Toe"},
	"917": {part: "Foot", detail: "Calcaneus"},
	"92":  {part: "Ankle"},
	"93":  {part: "Tibia", detail: "Lower Leg"},
	"94":  {part: "Knee"},
	"941": {part: "Knee", detail: "Patella"},
	"95":  {part: "Femur", detail: "Thigh"},
	"96":  {part: "Hip"},
}

// everydayViews has the names by the prefix of the direction. None names a side, which would be taken for that of the
// body part.
var everydayViews = map[string]string{
	"1":  "Frontal",
	"11": "Frontal PA",
	"12": "Frontal AP",
	"2":  "Lateral",
	"3":  "Axial",
	"31": "Axial CC",
	"4":  "Oblique/Special",
	"40": "Other View",
	"41": "Oblique",
	"42": "Caldwell",
	"43": "Waters",
	"44": "Other View",
	"45": "Other View",
	"46": "Other View",
	"47": "Other View",
	"48": "Other View",
	"49": "Oblique RAO",
	"4a": "Oblique LAO",
	"4b": "Towne",
	"4c": "Other View",
	"5":  "Frontal+Lateral",
}

var everydaySides = map[Side]string{Left: "Left ", Right: "Right "}

// EverydayPart returns the short name of a code's anatomy, such as "Left Knee" or "Chest (Right Ribs)".
// It returns "" if the code states no anatomy that has a name.
func EverydayPart(c Code) string {
	name := byLongestPrefix(everydayNames, onEitherSide(c.Stated(Anatomy)))
	side := everydaySides[c.Side()]
	switch {
	case name.part == "":
		return ""
	case name.detail == "":
		return side + name.part
	case name.part == "Chest":
		// The chest has no side, but its ribs and its clavicles do.
		return name.part + " (" + side + name.detail + ")"
	}
	return side + name.part + " (" + name.detail + ")"
}

// EverydayView returns the short name of a code's direction, such as "Frontal PA" or "Lateral".
// It returns "" if the code states no direction that has a name.
func EverydayView(c Code) string {
	return byLongestPrefix(everydayViews, c.toBeNamed().Stated(Direction))
}

// byLongestPrefix returns the entry for the longest prefix of a value that has one, or else the zero value.
func byLongestPrefix[T any](entries map[string]T, value string) (none T) {
	for length := len(value); length > 0; length-- {
		entry, found := entries[value[:length]]
		if found {
			return entry
		}
	}
	return none
}
