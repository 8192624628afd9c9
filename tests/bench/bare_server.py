"""The limit that the office is held against: Flask and psycopg, with nothing checked."""

import os
from functools import cache

import psycopg
from flask import Flask, request

app = Flask(__name__)


@cache
def database():
    return psycopg.connect(os.environ["BARE_DATABASE"])


@app.post("/rows")
def insert():
    connection = database()
    connection.cursor().executemany("INSERT INTO bare VALUES (%s, %s, %s)", request.get_json())
    connection.commit()
    return {"ok": True}
