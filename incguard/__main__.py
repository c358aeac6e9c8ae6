from incguard.cli import run

if __name__ == "__main__":
    run()
