package phantom_test

import (
	"fmt"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/internal/phantom"
)

func Example() {
	kind := phantom.Kinds[0]
	ds := phantom.Wrap(phantom.Draw(kind, 1), kind.Options())
	fmt.Println(kind.Code, ds.Text(tag.BodyPartExamined), ds.Text(tag.SeriesDescription))
	// Output: 1113-110-500-000 CHEST Synthetic chest-frontal
}
