# This follows peer/pipeline.py. Its further arguments are Orthanc's host and port, a file that lists the WADO-RS path
# of each image, and a sample file in each transfer syntax.
import http.client
import io
import multiprocessing

WORKERS = 2
ACCEPT = {"Accept": 'multipart/related; type="application/dicom"; transfer-syntax=*'}


def connect():
    global connection
    connection = http.client.HTTPConnection(sys.argv[2])


def fetch(path):
    try:
        connection.request("GET", path, headers=ACCEPT)
        body = connection.getresponse().read()
    except ConnectionError:  # Orthanc drops a connection that has been idle for a second.
        connection.close()
        connection.request("GET", path, headers=ACCEPT)
        body = connection.getresponse().read()
    start = body.index(b"\r\n\r\n") + 4
    end = body.rindex(b"\r\n--")
    return io.BytesIO(memoryview(body)[start:end])


def fetch_and_tag(path):
    header = pydicom.dcmread(fetch(path))
    return classify(header, decoders[header.file_meta.TransferSyntaxUID], tuned)


decoders = {pydicom.dcmread(sample).file_meta.TransferSyntaxUID: fastest_decoder(sample) for sample in sys.argv[4:]}
paths = Path(sys.argv[3]).read_text().split()
with multiprocessing.get_context("fork").Pool(WORKERS, connect) as pool:
    begun = time.perf_counter_ns()
    pool.map(fetch_and_tag, paths, chunksize=10)
    json.dump(time.perf_counter_ns() - begun, sys.stdout)
