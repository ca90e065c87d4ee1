// Misuses the library. Each mistake must throw, and its message is printed.
#nullable enable
using System;
using System.IO;
using System.Threading;
using Lockstep.Netcode;

static class Mistakes
{
    public static void Make(string server, byte[] replay)
    {
        Expect<ArgumentException>(() => Join(new ClientOptions()));
        Expect<ArgumentException>(() => Join(new ClientOptions { Ticket = "nonsense" }));
        Expect<ArgumentException>(() => Join(new ClientOptions { Server = server, Name = "a\0b" }));
        Expect<ArgumentException>(() => Join(new ClientOptions { Server = server, Content = new byte[] { 98, 114, 111, 107, 101, 110 } }));
        Expect<ArgumentException>(() => _ = new Replay<Tally>(Tally.Game, new byte[100]));
        Expect<ArgumentException>(() => _ = new Replay<Tally>(new("tally", 3, _ => null!) { Input = { default, default }, MaxCommandBytes = 2000, CommandBytesPerSecond = 65536 }, replay));
        InCallbacks(server);

        var global = new Game<Tally>("tally", 3, Tally.Game.Create) { UsesGlobals = true };
        using (new Client<Tally>(global, new ClientOptions { Server = server }))
            Expect<ArgumentException>(() => _ = new Replay<Tally>(global, replay));

        // A replay leaves the fatal frame out, and a game's own test can then make one.
        using var fatal = new Replay<Tally>(Tally.Game, replay);
        fatal.Advance(1);
        Expect<InvalidOperationException>(() => fatal.Match.Step(new Frame(20, new uint[4], inputWords: 2)));
    }

    static Client<Tally> Join(ClientOptions options) => new(Tally.Game, options);

    static void InCallbacks(string server)
    {
        Client<Tally>? client = null;
        Action inFrame = () => { };
        client = Join(new ClientOptions { Server = server, OnFrame = _ => inFrame() });
        void Play()
        {
            while (client.Update(0) < ClientState.Ended)
                Thread.Sleep(1);
        }
        Expect<ArgumentException>(() => client.Update(new uint[3]));
        Expect<ArgumentException>(() => client.TrySend(new byte[2001]));
        inFrame = () => throw new IOException("from a callback");
        Expect<IOException>(Play);
        inFrame = client.Dispose;
        Expect<InvalidOperationException>(Play);
        client.Dispose();
        client.Dispose();
        Expect<ObjectDisposedException>(Play);
    }

    static void Expect<T>(Action mistake) where T : Exception
    {
        try
        {
            mistake();
        }
        catch (T thrown)
        {
            Console.WriteLine(thrown.Message);
            return;
        }
        throw new InvalidDataException($"No {typeof(T).Name} was thrown.");
    }
}
