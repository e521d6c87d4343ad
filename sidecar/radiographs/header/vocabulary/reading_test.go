package vocabulary

import (
	"slices"
	"strings"
	"testing"

	"example.com/akin/features/irma"
)

// summary writes a reading as its body parts, views and side, such as "940/2/L".
func summary(r Reading) string {
	parts := slices.Sorted(slices.Values(r.parts))
	views := slices.Sorted(slices.Values(r.views))
	return strings.Join(parts, ",") + "/" + strings.Join(views, ",") + "/" + string(r.Side())
}

// checkReadings takes lines of a summary, a space and texts with | between them.
func checkReadings(t *testing.T, v *Vocabulary, cases string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(cases)) {
		want, texts, _ := strings.Cut(strings.TrimSpace(line), " ")
		for text := range strings.SplitSeq(texts, "|") {
			if got := summary(v.Read(text)); got != want {
				t.Errorf("%q reads as %s, want %s", text, got, want)
			}
		}
	}
}

func TestElevenLanguagesAreRead(t *testing.T) {
	checkReadings(t, Builtin(), `
		500/2/ CHEST LAT|Thorax seitl.|THORAX profil|Tórax perfil|Torace LL|Thorax lateraal|胸部侧位|胸部側面
		500/2/ RTG klatki piersiowej boczne|Рентгенография органов грудной клетки в боковой проекции
		500/11/ Thorax p.a.|CHESTPA|Klatka piersiowa PA|ОГК PA|胸部后前位|ＣＨＥＳＴ　ＰＡ|胸部 P→A|ｷｮｳﾌﾞ PA
		940/2/L left knee lateral|Kniegelenk li. seitlich|GENOU G profil|Rodilla izq. lateral|JOELHO ESQ PERFIL
		940/2/L GINOCCHIO SX LAT|Linker knie lateraal|Staw kolanowy lewy bok|Левый коленный сустав боковая
		940/2/L 左膝关节侧位|左膝関節側面|KNEE LEFT LATERAL|膝关节左侧位
		330/2/ LWS seitl.|L-spine lat|Rachis lombaire profil|Columna lumbar lateral|Rachide lombosacrale LL|LWK dwars
		330/2/ Kręgosłup lędźwiowy bok|Kregoslup L-S bok|Поясничный отдел позвоночника боковая|腰椎侧位|COL. LOMB. PERFIL
		320// BWS|Brustwirbelsäule|Colonne thoracique|Coluna torácica|Columna dorsal|Kręgosłup piersiowy|胸椎
		320// Грудной отдел позвоночника|SPINE THORACIC|Thoracale wervelkolom|Rachide dorsale
		96// Hüfte|HUEFTE|HUFTE|Hüftgelenk|Hanche|Cadera|QUADRIL|Anca|Heup|Staw biodrowy|髋关节|股関節|Femoral head
		42// Handgelenk|Handgelenksaufnahme|Poignet|MUNECA|Punho|Polso|Pols|Nadgarstek|Лучезапястный сустав|腕关节|手関節
		92// OSG|Cheville|Tobillo|Tornozelo|Caviglia|Enkel|Staw skokowy|Голеностопный сустав|踝关节|足関節
		43// Unterarm|Avant-bras|Antebrazo|ANTEBRACO|Avambraccio|Onderarm|Przedramię|Предплечье|前臂|前腕
		910/4/ Fuß schräg|FUSS SCHRAEG|Pied 3/4|Pie oblicua|Pé oblíqua|Piede obliqua|Voet schuin|Stopa skos|Стопа косая
		6/31/ Mama CC|Mammella CC
		31/2/ Rachis cervical LL
		6/41/R RMLO|Mamma rechts MLO`)
}

func TestShortenedWordsAreCompletedOnlyWhereTheyMayHaveBeenCut(t *testing.T) {
	checkReadings(t, Builtin(), `
		500/12/ AP PORTABLE CHES
		/12/ AP CHES
		940// XR KNEE SUPINE L
		31// RX RACHIS CERVIC|HALSWIRBELSAEULE
		460// Schult.`)
}

func TestSeveralPartsOrViewsAreAlternatives(t *testing.T) {
	checkReadings(t, Builtin(), `
		410,42// Hand and wrist|MAIN ET POIGNET
		500/11,2/ CHEST PA AND LATERAL|Thorax pa/seitl.
		500/1,2/ 胸部正侧位|THORAX F+P|Thorax face et profil
		31,320// Colonne cervicale et thoracique|Coluna cervical e dorsal
		411,911// dedo|палец
		911// dedo del pie|палец стопы
		411// dito mano
		940// Knee left and right|Knie beidseits|双膝`)
}

func TestWordsWithTwoMeaningsAreNotMisread(t *testing.T) {
	checkReadings(t, Builtin(), `
		940/1/ GENOU face
		// Face|handicap|paper|fibular head|手术|Cervical rib|十二指肠|прямая кишка
		7// Abdomen de pie|Abdome em pé|Addome in piedi|Abdomen decúbito dorsal|Abdomen left lateral decubitus
		910// RX de pie
		410// DX MANO|Mano sin férula|MAIN 34
		410//R MANO DX
		460//R Radio de l'épaule droite|RADIO DE L EPAULE DROITE
		44// Radial head|Coude d'enfant
		940// Knee OA|KNEE RE-CHECK|Knee r/o fracture
		330// L SPINE|SPINE L
		500/21/ Chest left lateral|胸部左侧位
		/21/ LEFT LATERAL`)
}

func TestUnknownWordsAreKeptWithoutStopWords(t *testing.T) {
	for text, want := range map[string]string{
		"P071":                   "p071",
		"XR Chest 2 views Übung": "2|ubung",
		"胸部外伤正位":                 "外伤",
		"Thorax im Liegen":       "",
	} {
		if got := strings.Join(Builtin().Read(text).Unknown, "|"); got != want {
			t.Errorf("%q has the unknown words %q, want %q", text, got, want)
		}
	}
}

func TestEveryBuiltinPhraseLeadsToATermOfTheHierarchy(t *testing.T) {
	var check func(n *node)
	check = func(n *node) {
		for _, e := range n.entries {
			reading := Reading{meaning: e.meaning}
			for _, code := range append(reading.Anatomy(irma.Left), reading.Views()...) {
				if _, err := irma.Builtin().Error(code, code); err != nil || code.IsUnknown() {
					t.Errorf("%s has %+v: %v", e.language, e.meaning, err)
				}
			}
		}
		for _, child := range n.next {
			check(child)
		}
	}
	check(Builtin().phrases)
}

func TestALateralViewWithBothSidesHasNeither(t *testing.T) {
	checkReadings(t, Builtin(), `
		500/2/ 胸部側面 L→R|胸部側面 R→L|Chest lat R-L|Thorax seitl. re/li`)
}

func TestTheSideOnWhichThePatientLiesIsNotThatOfTheBodyPart(t *testing.T) {
	checkReadings(t, Builtin(), `
		96// Cadera decúbito lateral izquierdo|Hanche décubitus latéral gauche|Anca decubito laterale sinistro
		96// Quadril decúbito lateral esquerdo|Hüfte in linker Seitenlage
		96// Heup linker zijligging|ТБС на левом боку
		96// Hip L+R decubitus|Hip left decubitus|Hip left lateral decubitus
		500// Thorax décubitus latéral gauche
		96//R Right hip left decubitus|Hanche droite décubitus dorsal|Cadera derecha decúbito supino`)
}

func TestWhatIsNegatedIsNotRead(t *testing.T) {
	checkReadings(t, Builtin(), `
		500// Thorax ohne seitlich|Chest without abdomen|Chest no ribs|Thorax ohne linke Hand|Thorax sans profil
		500/11/ Chest PA w/o lateral|Tórax PA sin perfil|ОГК PA без боковой|Tórax no leito PA
		940//L Knie ohne Belastung links|Knee without cast left|Dor no joelho esquerdo
		940//R Right knee, not left
		// NOT CHEST|Kein Thorax`)
}

func TestHalfOfAPairOfSidesIsNotTheSide(t *testing.T) {
	checkReadings(t, Builtin(), `
		940// Joelho D/E|Joelho E e D|Rodilla D e I|Ginocchio dx e sin|P i L kolano|KNEE DX e SX
		940// Knee stand R + L
		940//L DX LT KNEE
		410// Кисть Л/П
		940//R Joelho direito e outro|Rodilla derecha sin carga|Joelho D
		940/12,2/R Joelho D AP e perfil
		910// Стопа в 2 пр.|Stopa 2 pr.
		410/2/ Кисть пр и бок`)
}

func TestAPrefixIsNoSide(t *testing.T) {
	checkReadings(t, Builtin(), `
		940// Knee re-imaging|Knee re-xray|Re-evaluation knee|Knie re-li|Knee R-L
		// SPOT L-5
		940//R KNEE-R-2V|R-KNEE|Knie re - stehend
		940/2/R Knie re-seitl.`)
}

func TestAWordWithinALongerTermIsNotReadByItself(t *testing.T) {
	checkReadings(t, Builtin(), `
		96/4/ Hip left posterior oblique|Cadera oblicua posterior izquierda|Hanche oblique postérieure gauche
		515/49/ Costillas oblicua anterior derecha|Côtes oblique antérieure droite|Coste obliqua anteriore destra
		515/4a/ Costelas oblíqua anterior esquerda
		940// Knee lateral compartment|Knee post sx|Knee pre-sx|Knee s/p sx
		92/12/ Lateral malleolus AP
		96// Head of femur|Tête du fémur|Cabeza de fémur
		331// SPINE T-L
		500// 乳児 胸部`)
}

func TestAnAbbreviatedViewCountsOnlyWhereItCanApply(t *testing.T) {
	checkReadings(t, Builtin(), `
		910// Foot OM|OM foot|Foot SMV|CC: foot
		7// Abdomen SMV|Abdomen DP|Abdomen LM
		500// Chest ML|Chest CC|Chest MLO|CHESTMLO
		200// Cráneo OML
		940//R Knee R CC
		940/2/R Joelho D P
		217/43/ Sinus OM|NNH OM
		200/43/ Skull OM
		2/45/ Head SMV
		940/23/ Knee ML
		6/23/ Breast ML
		910/1/ Foot DP|Fuß d.p.|Fuß d-p
		9/1/ Lower limb DP
		/31/ CC
		6/31/L L CC|Mammo L CC`)
}

func TestAUnitAfterANumberIsNoView(t *testing.T) {
	checkReadings(t, Builtin(), `
		// 50 cc|100 ml|50cc|2.5 CC
		6// Breast implant 350 cc|Mamma 0,5 ml|Breast 350cc
		460// Shoulder arthrogram 10 ml|Shoulder 300 mg/ml
		500// Tórax sonda 14 F
		6/31/ Breast 350 cc CC
		940/1,4/ Genou 3/4 F`)
}
