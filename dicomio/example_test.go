package dicomio_test

import (
	"fmt"
	"image"
	"log"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
)

func Example() {
	var ds dicomio.Dataset
	ds.Set(tag.SOPClassUID, "1.2.840.10008.5.1.4.1.1.1") // Computed Radiography
	ds.Set(tag.SOPInstanceUID, dicomio.NewUID())
	ds.Set(tag.PatientName, "Люксембург^Роза")
	ds.Set(tag.PhotometricInterpretation, "MONOCHROME1")
	ds.Set(tag.Rows, 1)
	ds.Set(tag.Columns, 4)
	ds.Set(tag.BitsAllocated, 8)
	ds.Set(tag.PixelData, []byte{10, 20, 30, 40})
	file, err := dicomio.Encode(ds)
	if err != nil {
		log.Fatal(err)
	}

	object, err := dicomio.Parse(file)
	if err != nil {
		log.Fatal(err)
	}
	shown, err := object.Display(0, 0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s %d\n", object.Text(tag.PatientName), shown.(*image.Gray).Pix)
	// Output: Люксембург^Роза [255 170 85 0]
}
