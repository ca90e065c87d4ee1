#nullable enable
using System;
using System.Collections.Generic;

namespace Lockstep.Netcode.Interop
{
    /// <summary>What the library's pointer to a match stands for. It hides the game's type from
    /// the callbacks. The library calls an optional hook only if the game has it.</summary>
    abstract unsafe class HostedMatch
    {
        public abstract Host Host { get; }

        public static HostedMatch Of(IntPtr match) => (HostedMatch)Handles.Target(match)!;

        public abstract void Step(Frame frame);
        public abstract Sink Save();
        public abstract bool Load(ReadOnlySpan<byte> snapshot);
        public abstract ulong Checksum();
        public abstract bool Over();
        public abstract Sink Result();
        public abstract Sink Persist();
        public abstract int Checkpoints();
        public abstract bool Cue(int index, NativeCue* cue);
        public abstract Sink Map();
        public abstract Sink View(int seat);
        public abstract bool Predict(int seat, uint* inputs, int count, NativePose* pose);
        public abstract void CopyFrom(HostedMatch other);
        public abstract void BotInput(int seat, BotMemory memory, uint* words);
        public abstract Sink BotCommand(int seat, BotMemory memory);
        public abstract void Cheat(int seat);
    }

    sealed unsafe class HostedMatch<TMatch> : HostedMatch, IDisposable where TMatch : class, IMatch
    {
        readonly Host<TMatch> host;
        readonly Game<TMatch> game;
        readonly TMatch state;
        readonly CStringCache cueTexts = new CStringCache(), animations = new CStringCache();
        int frameNumber;

        public HostedMatch(Host<TMatch> host, TMatch state) => (this.host, game, this.state) = (host, host.Game, state);

        public override Host Host => host;

        public static TMatch? StateOf(IntPtr match) => ((HostedMatch<TMatch>?)Handles.Target(match))?.state;

        public override void Step(Frame frame)
        {
            frameNumber = frame.Number;
            state.Step(frame);
        }

        public override Sink Save()
        {
            state.Save(EmptyOutput());
            return host.Output;
        }

        public override bool Load(ReadOnlySpan<byte> snapshot) => state.Load(snapshot);

        public override ulong Checksum() => game.Checksum!(state);

        public override bool Over() => game.Over!(state);

        public override Sink Result() => Write(game.Result!);

        public override Sink Persist() => Write(game.Persist!);

        public override int Checkpoints() => game.Checkpoints!(state);

        public override bool Cue(int index, NativeCue* cue)
        {
            IReadOnlyList<Cue> cues = game.Cues!(state);
            if (index >= cues.Count)
                return false;
            if (cueTexts.Count > StringCache.Capacity)
                cueTexts.Dispose();
            Cue given = cues[index];
            *cue = new NativeCue
            {
                Frame = frameNumber,
                Seat = given.Seat,
                Kind = cueTexts.Of(given.Kind),
                Value = cueTexts.Of(given.Value),
                Subject = cueTexts.Of(given.Subject),
            };
            return true;
        }

        public override Sink Map() => Write(game.Map!);

        public override Sink View(int seat)
        {
            game.View!(state, seat, EmptyOutput());
            return host.Output;
        }

        public override bool Predict(int seat, uint* inputs, int count, NativePose* pose)
        {
            if (game.Predict!(state, seat, new ReadOnlySpan<uint>(inputs, count * host.InputWords)) is not CharacterPose given)
                return false;
            *pose = new NativePose
            {
                X = given.X,
                Y = given.Y,
                Z = given.Z,
                Facing = given.Facing,
                Animation = animations.Of(given.Animation),
                AnimationFrame = given.AnimationFrame,
            };
            return true;
        }

        public override void CopyFrom(HostedMatch other) => game.Copy!(state, ((HostedMatch<TMatch>)other).state);

        public override void BotInput(int seat, BotMemory memory, uint* words) =>
            game.BotInput!(state, seat, memory, new Span<uint>(words, host.InputWords));

        public override Sink BotCommand(int seat, BotMemory memory)
        {
            game.BotCommand!(state, seat, memory, EmptyOutput());
            return host.Output;
        }

        public override void Cheat(int seat) => game.Cheat!(state, seat);

        public void Dispose()
        {
            cueTexts.Dispose();
            animations.Dispose();
            (state as IDisposable)?.Dispose();
        }

        Sink EmptyOutput()
        {
            host.Output.Clear();
            return host.Output;
        }

        Sink Write(Action<TMatch, Sink> hook)
        {
            hook(state, EmptyOutput());
            return host.Output;
        }
    }
}
