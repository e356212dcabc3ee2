from server.cli.main import glossa

glossa(prog_name="glossa")
