# This follows peer/pipeline.py. Its further arguments are the number of runs, and the file.
runs = int(sys.argv[2])
path = sys.argv[3]
decoder = fastest_decoder(path)
least = {read.__name__: min(cpu(path, decoder, read) for _ in range(runs)) for read in (plain, tuned)}
json.dump(dict(decoder=decoder, **least), sys.stdout)
