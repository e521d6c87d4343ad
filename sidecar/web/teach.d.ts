// The API's answers about teaching, as far as the page reads them.
declare namespace Akin {
  interface CodeInWords {
    code: string;
    meaning: string;
  }

  /** A group of like images, with the likeliest answer. */
  interface Question {
    id: number;
    reason: string;
    protocol?: string;
    images: Summary[];
    suggestion?: CodeInWords;
  }

  interface GivenAnswer extends CodeInWords {
    id: number;
    images: number;
    by: string;
  }

  interface TeachingProgress {
    answers: number;
    taught: number;
    latest: GivenAnswer[];
    sampled: number;
    by_header: number;
    sure: number;
    protocols: number;
    taught_protocols: number;
    model?: string;
    min_images: number;
  }

  /** A body part and view that headers give. */
  interface HeaderLabel extends CodeInWords {
    count: number;
    groups: VisualGroup[];
  }

  interface VisualGroup {
    count: number;
    unlike: boolean;
    images: Summary[];
  }
}
