package archive

import (
	"errors"
	"fmt"

	"example.com/akin/dicomio/dicomweb"
	"example.com/akin/dimse"
)

// The standard gives all of A7xx the meaning "out of resources". But dcm4chee uses this part of it for objects that it
// will never take, both as the status of a C-STORE and as the failure reason of a STOW-RS.
const (
	firstPermanentRefusal dimse.Status = 0xA770
	lastPermanentRefusal  dimse.Status = 0xA77F
)

func isPermanentRefusal(status dimse.Status) bool {
	return status >= firstPermanentRefusal && status <= lastPermanentRefusal
}

// refusalMeanings explains the private statuses that a report or an image can get.
// They are from dcm4chee's StoreService.java, and from the conformance statement of Azure's DICOM service.
var refusalMeanings = map[dimse.Status]string{
	0xA771: "in dcm4chee, the object has been rejected before",
	0xA777: "in dcm4chee, the object has no Patient ID",
	0xA778: "in dcm4chee, the study has another Patient ID",
	0xA779: "in dcm4chee, the patient has other attributes",
	45070:  "in Azure, an object with these UIDs is already stored",
	45071:  "in Azure, an object with these UIDs is still being stored, or was left half stored",
}

// refusalStatus returns the status of a DIMSE response, or the failure reason of a STOW-RS answer, which has the same
// codes (PS3.18 table I.2-2). It is 0 for any other error.
func refusalStatus(err error) dimse.Status {
	if answer, ok := errors.AsType[*dicomweb.StatusError](err); ok {
		return dimse.Status(answer.FailureReason)
	}
	if response, ok := errors.AsType[*dimse.StatusError](err); ok {
		return response.Status
	}
	return 0
}

// explainRefusal adds the meaning of a private status to the failure of a C-STORE or a STOW-RS.
func explainRefusal(err error) error {
	meaning, known := refusalMeanings[refusalStatus(err)]
	if !known {
		return err
	}
	return fmt.Errorf("%w; %s", err, meaning)
}
