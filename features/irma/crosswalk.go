package irma

// This file is the built-in hierarchy: for each term, its number of children and its meaning in Akin's words.
// A test checks those numbers against the IRMA project's code file of 14 April 2008.

// The prefixes that lead to plain radiography on the technique axis.
const (
	xRayImage         = "1"
	plainRadiograph   = "11"
	digitalRadiograph = "111"
	analogRadiograph  = "112"
)

// exposures are the fourth technique position. The digital branch has one more term, dual energy,
// so that the same meaning has different digits from there on.
var exposures = []struct{ digital, analog, meaning string }{
	{"1", "1", "survey view"},
	{"2", "2", "tomogram"},
	{"3", "3", "high kilovoltage"},
	{"4", "4", "low kilovoltage"},
	{"5", "5", "long source distance"},
	{"6", "6", "true to size"},
	{"7", "7", "magnified"},
	{"8", "", "two energies"},
	{"9", "8", "periapical dental view"},
	{"a", "9", "bitewing dental view"},
	{"b", "a", "occlusal dental view"},
	{"c", "b", "dental panorama"},
	{"d", "c", "slit beam"},
	{"e", "d", "paediatric filter"},
	{"f", "e", "42 µm pixels"},
	{"g", "f", "43.5 µm pixels"},
	{"h", "g", "50 µm pixels"},
	{"i", "h", "100 µm pixels"},
	{"j", "i", "200 µm pixels"},
}

// techniques returns the tree of the technique axis, with each of the exposures below both kinds of radiograph.
func techniques() tree {
	t := tree{
		"":                {10, ""},
		xRayImage:         {7, "X-ray image"},
		plainRadiograph:   {7, "radiograph"},
		digitalRadiograph: {20, "digital radiograph"},
		analogRadiograph:  {19, "film radiograph"},
	}
	for _, e := range exposures {
		t[digitalRadiograph+e.digital] = term{meaning: t[digitalRadiograph].meaning + ", " + e.meaning}
		if e.analog != "" {
			t[analogRadiograph+e.analog] = term{meaning: t[analogRadiograph].meaning + ", " + e.meaning}
		}
	}
	return t
}

var directions = tree{
	"": {6, ""},

	"1":   {3, "frontal"},
	"11":  {18, "posteroanterior"},
	"111": {0, "posteroanterior, breathing in"},
	"112": {0, "posteroanterior, breathing out"},
	"115": {0, "posteroanterior, standing"},
	"116": {0, "posteroanterior, seated"},
	"117": {0, "posteroanterior, lying on the back"},
	"119": {0, "posteroanterior, lying on the side"},
	"12":  {18, "anteroposterior"},
	"121": {0, "anteroposterior, breathing in"},
	"125": {0, "anteroposterior, standing"},
	"127": {0, "anteroposterior, lying on the back"},
	"129": {0, "anteroposterior, lying on the side"},
	"12f": {0, "anteroposterior, angled along the body"},

	"2":   {5, "lateral"},
	"21":  {13, "left lateral"}, // Named for the side at the detector: the beam enters on the right.
	"211": {0, "left lateral, breathing in"},
	"218": {0, "left lateral, bent forward"},
	"219": {0, "left lateral, bent back"},
	"22":  {13, "right lateral"},
	"221": {0, "right lateral, breathing in"},
	"228": {0, "right lateral, bent forward"},
	"229": {0, "right lateral, bent back"},
	"23":  {1, "medial to lateral"},
	"24":  {1, "lateral to medial"},

	"3":  {3, "along the body's axis"},
	"31": {3, "craniocaudal"},
	"32": {3, "caudocranial"},

	"4":  {13, "oblique or special view"},
	"41": {1, "oblique"},
	"42": {1, "occipitofrontal"},
	"43": {1, "occipitomental"},
	"44": {1, "from the vertex to the back of the head"},
	"45": {1, "from under the chin to the vertex"},
	"46": {1, "from under the chin to the forehead"},
	"47": {1, "from the vertex to the mouth"},
	"48": {1, "from the vertex to under the chin"},
	"49": {1, "right anterior oblique"},
	"4a": {1, "left anterior oblique"},
	"4b": {1, "fronto-occipital"},
	"4c": {3, "square to the dental arch"},

	"5": {1, "frontal and lateral together"},
}

var anatomies = tree{
	"": {11, ""},

	"1":  {4, "whole body"},
	"11": {1, "trunk"},

	"2":   {4, "skull"},
	"21":  {25, "facial bones"},
	"212": {0, "orbits"},
	"213": {0, "nasal region"},
	"214": {0, "upper jaw"},
	"215": {0, "lower jaw"},
	"216": {0, "temporomandibular joint"},
	"217": {0, "paranasal sinuses"},
	"218": {0, "jaws"},
	"22":  {3, "skull base"},
	"221": {0, "petrous temporal bone"},
	"222": {0, "sella turcica"},
	"23":  {4, "cranial vault"},
	"233": {0, "back of the skull"},

	"3":   {6, "spine"},
	"31":  {12, "cervical spine"},
	"311": {0, "odontoid process"},
	"313": {0, "cervical spine, upper part"},
	"32":  {17, "thoracic spine"},
	"321": {0, "cervicothoracic junction"},
	"33":  {9, "lumbar spine"},
	"331": {0, "thoracolumbar junction"},
	"333": {0, "lumbar spine, lower part"},
	"34":  {7, "sacrum"},
	"341": {0, "lumbosacral junction"},
	"35":  {2, "coccyx"},

	"4":   {7, "upper limb"},
	"41":  {8, "hand"},
	"411": {0, "finger"},
	"412": {0, "metacarpus"},
	"413": {0, "carpus"},
	"414": {0, "left hand"},
	"415": {0, "right hand"},
	"416": {0, "finger of the left hand"},
	"417": {0, "finger of the right hand"},
	"42":  {3, "wrist"},
	"421": {0, "left wrist"},
	"422": {0, "right wrist"},
	"43":  {9, "forearm"},
	"431": {0, "forearm, near the wrist"},
	"432": {0, "forearm, near the elbow"},
	"433": {0, "left forearm, near the wrist"},
	"434": {0, "right forearm, near the wrist"},
	"435": {0, "left forearm, near the elbow"},
	"436": {0, "right forearm, near the elbow"},
	"437": {0, "left forearm"},
	"438": {0, "right forearm"},
	"44":  {3, "elbow"},
	"441": {0, "left elbow"},
	"442": {0, "right elbow"},
	"45":  {7, "upper arm"},
	"451": {0, "left upper arm"},
	"452": {0, "right upper arm"},
	"453": {0, "left upper arm, near the shoulder"},
	"454": {0, "right upper arm, near the shoulder"},
	"455": {0, "left upper arm, near the elbow"},
	"456": {0, "right upper arm, near the elbow"},
	"46":  {8, "shoulder"},
	"461": {0, "shoulder blade"},
	"462": {0, "left shoulder joint"},
	"463": {0, "right shoulder joint"},
	"464": {0, "left acromioclavicular joint"},
	"465": {0, "right acromioclavicular joint"},
	"466": {0, "left shoulder blade"},
	"467": {0, "right shoulder blade"},

	"5":   {7, "chest"},
	"51":  {8, "bony thorax"},
	"511": {0, "clavicle"},
	"512": {0, "sternoclavicular joints"},
	"513": {0, "sternum"},
	"514": {0, "ribs on the right"},
	"515": {0, "ribs on the left"},
	"516": {0, "left clavicle"},
	"517": {0, "right clavicle"},
	"52":  {4, "lungs"},
	"54":  {4, "mediastinum"},
	"55":  {1, "heart"},

	"6":  {3, "breast"},
	"61": {2, "right breast"},
	"62": {2, "left breast"},

	"7":   {6, "abdomen"},
	"71":  {4, "upper abdomen"},
	"712": {0, "epigastrium"},
	"72":  {4, "mid-abdomen"},
	"721": {0, "right flank"},
	"722": {0, "umbilical region"},
	"723": {0, "left flank"},
	"73":  {4, "lower abdomen"},
	"731": {0, "right iliac fossa"},
	"732": {0, "hypogastrium"},
	"733": {0, "left iliac fossa"},
	"74":  {1, "left half of the abdomen"},
	"75":  {1, "right half of the abdomen"},

	"8":   {5, "pelvis"},
	"81":  {2, "sacral part of the pelvis"},
	"811": {0, "sacroiliac joint"},
	"82":  {1, "ilium"},
	"83":  {2, "pubis"},
	"84":  {3, "true pelvis"},

	"9":   {7, "lower limb"},
	"91":  {12, "foot"},
	"911": {0, "toe"},
	"912": {0, "metatarsus"},
	"913": {0, "tarsus"},
	"914": {0, "left foot"},
	"915": {0, "right foot"},
	"916": {0, "forefoot"},
	"917": {0, "heel bone"},
	"918": {0, "left forefoot"},
	"919": {0, "right forefoot"},
	"91a": {0, "left tarsus"},
	"91b": {0, "right tarsus"},
	"92":  {3, "ankle"},
	"921": {0, "left ankle"},
	"922": {0, "right ankle"},
	"93":  {7, "lower leg"},
	"931": {0, "lower leg, near the ankle"},
	"932": {0, "lower leg, near the knee"},
	"933": {0, "left lower leg, near the ankle"},
	"934": {0, "right lower leg, near the ankle"},
	"935": {0, "left lower leg, near the knee"},
	"936": {0, "right lower leg, near the knee"},
	"94":  {4, "knee"},
	"941": {0, "kneecap"},
	"942": {0, "left knee"},
	"943": {0, "right knee"},
	"95":  {7, "thigh"},
	"951": {0, "thigh, near the knee"},
	"952": {0, "thigh, near the hip"},
	"953": {0, "left thigh, near the knee"},
	"954": {0, "right thigh, near the knee"},
	"955": {0, "left thigh, near the hip"},
	"956": {0, "right thigh, near the hip"},
	"96":  {3, "hip"},
	"961": {0, "left hip"},
	"962": {0, "right hip"},
}

var biosystems = tree{
	"": {18, ""},

	"3":  {15, "airways and lungs"},
	"37": {1, "windpipe"},

	"4":   {11, "digestive tract"},
	"43":  {6, "stomach"},
	"44":  {6, "small bowel"},
	"442": {0, "jejunum"},
	"443": {0, "ileum"},
	"45":  {6, "large bowel"},
	"452": {0, "transverse colon"},

	"5":   {5, "urinary tract"},
	"51":  {3, "kidney"},
	"512": {0, "pelvis of the kidney"},

	"6":   {3, "reproductive organs"},
	"62":  {6, "female reproductive organs"},
	"625": {0, "mammary gland"},

	"7": {30, "bones, joints and muscles"},
}
