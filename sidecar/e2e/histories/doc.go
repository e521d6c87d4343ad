// Package histories plays random histories against a real Akin process beside a real Orthanc, and compares the outcome
// with a model. It checks that people's work is never lost, that the patient's record is never left false, and that
// nothing of a forgotten patient remains.
//
//	go test ./sidecar/e2e/histories                                  # a few histories
//	go test ./sidecar/e2e/histories -timeout 1h -histories 1000      # the seeds from 1 to 1000
//	go test ./sidecar/e2e/histories -v -histories 1 -seed 417        # one history again
//
// A seed fixes the steps. It does not fix how far Akin has got when the next step comes, so a failure that depends on
// a race may need several runs (-count) to show again.
package histories
