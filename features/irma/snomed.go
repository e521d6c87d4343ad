package irma

// This file is the crosswalk to DICOM. Terms and identifiers are those of PS3.16: Annex L and CID 4031 for
// sites, CID 4010 and 4014 for views, CID 244 for sides. docs/irma.md says how they were checked.

// sites links the anatomy to DICOM. Each row is the IRMA term, the defined term, the SNOMED CT and RT identifiers, and
// the meaning.
//
// A site's IRMA term ends in 0 where DICOM also names a part of it, so that HAND and FINGER are two
// classes to a classifier, not one within the other. A term that exists only with a side is given on the left.
var sites = links{
	axis: Anatomy,
	equal: []link{
		{"100", "WHOLEBODY", "38266002", "T-D0010", "Entire body"},
		{"11", "TRUNK", "22943007", "T-D2000", "Trunk"},

		{"200", "SKULL", "89546000", "T-11100", "Skull"},
		{"210", "FACE", "89545001", "T-D1200", "Face"},
		{"212", "ORBIT", "363654007", "T-D14AE", "Orbital structure"},
		{"214", "MAXILLA", "70925003", "T-11170", "Maxilla"},
		{"215", "MANDIBLE", "91609006", "T-11180", "Mandible"},
		{"216", "TMJ", "53620006", "T-15290", "Temporomandibular joint"},
		{"217", "SINUS", "2095001", "T-22000", "Paranasal sinus"}, // Annex L has no term for it; this one is usual.
		{"218", "JAW", "661005", "T-D1213", "Jaw region"},
		{"222", "SELLA", "42575006", "T-D1460", "Sella turcica"},

		{"3", "SPINE", "421060004", "T-D04FF", "Spine"},
		{"31", "CSPINE", "122494005", "T-11501", "Cervical spine"},
		{"320", "TSPINE", "122495006", "T-11502", "Thoracic spine"},
		{"321", "CTSPINE", "1217257000", "T-D00F7", "Cervico-thoracic spine"},
		{"330", "LSPINE", "122496007", "T-11503", "Lumbar spine"},
		{"331", "TLSPINE", "1217256009", "T-D00F8", "Thoraco-lumbar spine"},
		{"34", "SSPINE", "54735007", "T-11AD0", "Sacrum"},
		{"341", "LSSPINE", "1217253001", "T-D00F9", "Lumbo-sacral spine"},
		{"35", "COCCYX", "64688005", "T-11BF0", "Coccyx"},

		{"4", "UPPERLIMB", "53120007", "T-D8000", "Upper limb"},
		{"410", "HAND", "85562004", "T-D8700", "Hand"},
		{"411", "FINGER", "7569003", "T-D8800", "Finger"},
		{"42", "WRIST", "74670003", "T-15460", "Wrist joint"},
		{"43", "FOREARM", "14975008", "T-D8500", "Forearm"},
		{"44", "ELBOW", "16953009", "T-15430", "Elbow joint"},
		{"45", "UPPERARM", "40983000", "T-D8200", "Upper arm"},
		{"460", "SHOULDER", "16982005", "T-D2220", "Shoulder"},
		{"461", "SCAPULA", "79601000", "T-12280", "Scapula"},
		{"464", "ACJOINT", "85856004", "T-15420", "Acromioclavicular joint"},

		{"500", "CHEST", "816094009", "", "Chest"},
		{"511", "CLAVICLE", "51299004", "T-12310", "Clavicle"},
		{"512", "SCJOINT", "7844006", "T-15610", "Sternoclavicular joint"},
		{"513", "STERNUM", "56873002", "T-11210", "Sternum"},
		{"515", "RIB", "113197003", "T-11300", "Rib"},
		{"52", "LUNG", "39607008", "T-28000", "Lung"},
		{"54", "MEDIASTINUM", "72410000", "T-D3300", "Mediastinum"},
		{"55", "HEART", "80891009", "T-32000", "Heart"},

		{"6", "BREAST", "76752008", "T-04000", "Breast"},
		{"7", "ABDOMEN", "818981001", "", "Abdomen"},

		{"800", "PELVIS", "816092008", "", "Pelvis"},
		{"811", "SIJOINT", "39723000", "T-15680", "Sacroiliac joint"},
		{"82", "ILIUM", "22356005", "T-12340", "Ilium"},

		{"9", "LOWERLIMB", "61685007", "T-D9000", "Lower limb"},
		{"910", "FOOT", "56459004", "T-D9700", "Foot"},
		{"911", "TOE", "29707007", "T-D9800", "Toe"},
		{"917", "CALCANEUS", "80144004", "T-12770", "Calcaneus"},
		{"92", "ANKLE", "70258002", "T-15750", "Ankle joint"},
		{"93", "LOWERLEG", "30021000", "T-D9400", "Lower leg"},
		{"940", "KNEE", "72696002", "T-D9200", "Knee"},
		{"941", "PATELLA", "64234005", "T-12730", "Patella"},
		{"95", "THIGH", "68367000", "T-D9100", "Thigh"},
		{"96", "HIP", "24136001", "T-15710", "Hip joint"},
	},
	implied: []link{
		{"2", "HEAD", "69536005", "T-D1100", "Head"},
		{"210", "", "91397008", "T-11196", "Facial bones"},
		{"210", "ZYGOMA", "13881006", "T-11166", "Zygoma"},
		{"213", "NOSE", "45206002", "T-21000", "Nose"},
		{"213", "", "74386004", "T-11149", "Nasal bone"},
		{"221", "MASTOID", "59066005", "T-11133", "Mastoid bone"},
		// An examination of this name shows the lumbar spine, seldom the junction alone.
		{"330", "LSSPINE", "1217253001", "T-D00F9", "Lumbo-sacral spine"},
		{"411", "THUMB", "76505004", "T-D8810", "Thumb"},
		{"43", "RADIUS", "62413002", "T-12420", "Radius"},
		{"43", "ULNA", "23416004", "T-12430", "Ulna"},
		{"43", "RADIUSULNA", "110535000", "", "Radius and ulna"},
		{"45", "HUMERUS", "85050009", "T-12410", "Humerus"},
		{"500", "THORAX", "51185008", "T-D3000", "Thoracic structure"},
		{"7", "", "113345001", "T-D4000", "Abdominal structure"},
		{"7", "ABDOMENPELVIS", "818982008", "R-FAB57", "Abdomen and Pelvis"},
		{"800", "", "12921003", "T-D6000", "Pelvic structure"},
		{"93", "TIBIA", "12611008", "T-12740", "Tibia"},
		{"93", "FIBULA", "87342007", "T-12750", "Fibula"},
		{"93", "TIBIAFIBULA", "110536004", "", "Tibia and fibula"},
		{"95", "FEMUR", "71341001", "T-12710", "Femur"},
		{"96", "", "29836001", "T-D2500", "Hip"},
	},
}

// views links the direction to DICOM, in the same columns as sites.
//
// PS3.3 defines AP, PA, LL, RL, LLD, RLD, LLO and RLO for ViewPosition. The others are what devices commonly add.
var views = links{
	axis: Direction,
	equal: []link{
		{"1", "FRONTAL", "399033003", "R-10202", "frontal"},
		{"11", "PA", "272479007", "R-40888", "postero-anterior"},
		{"12", "AP", "399348003", "R-10206", "antero-posterior"},
		{"2", "LATERAL", "399067008", "R-102CD", "lateral"},
		{"21", "LL", "399173006", "R-10236", "left lateral"},
		{"22", "RL", "399198007", "R-10232", "right lateral"},
		{"23", "ML", "399260004", "R-10224", "medial-lateral"},
		{"24", "LM", "399352003", "R-10228", "lateral-medial"},
		{"3", "AXIAL", "399061009", "R-10241", "axial"},
		{"31", "CC", "399162004", "R-10242", "cranio-caudal"},
		{"32", "FB", "399196006", "R-10244", "caudo-cranial"},
		{"41", "OBLIQUE", "399182000", "R-102C1", "oblique"},
		{"43", "WATERS", "399272005", "R-102C5", "parietoacanthial"},
		{"45", "SMV", "399255003", "R-10256", "submentovertical"},
		{"49", "RAO", "399356000", "R-40985", "right anterior oblique"},
		{"4a", "LAO", "399135007", "R-10220", "left anterior oblique"},
	},
	implied: []link{
		{"11", "", "", "R-10214", "postero-anterior"}, // Its identifier before R-40888.
		// A decubitus view is frontal, from either direction.
		{"1", "LLD", "", "", ""},
		{"1", "RLD", "", "", ""},
		{"1", "DP", "399335002", "R-102C4", "dorsoplantar"},
		{"31", "XCCL", "399192008", "R-1024A", "cranio-caudal exaggerated laterally"},
		{"31", "XCCM", "399101009", "R-1024B", "cranio-caudal exaggerated medially"},
		{"41", "MLO", "399368009", "R-10226", "medio-lateral oblique"},
		{"41", "LMO", "399099002", "R-10230", "latero-medial oblique"},
		// IRMA may file any of these under 41, 49 or 4a.
		{"4", "OBLIQUE", "399182000", "R-102C1", "oblique"},
		{"4", "LLO", "399184004", "R-10238", "left oblique"},
		{"4", "RLO", "399236003", "R-10234", "right oblique"},
		{"4", "LPO", "399006002", "R-10212", "left posterior oblique"},
		{"4", "RPO", "399038007", "R-10210", "right posterior oblique"},
		{"4", "", "399312000", "R-10208", "antero-posterior oblique"},
		{"4", "", "399059000", "R-10216", "postero-anterior oblique"},
		{"4", "", "260426006", "R-40782", "medial oblique"},
		{"4", "", "260427002", "R-40783", "lateral oblique"},
	},
}

var (
	sideLinks = map[Side]link{
		Left:  {sct: "7771000", srt: "G-A101", meaning: "Left"},
		Right: {sct: "24028007", srt: "G-A100", meaning: "Right"},
	}
	bilateral = link{sct: "51440002", srt: "G-A102", meaning: "Bilateral"}
)
